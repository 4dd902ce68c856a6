import { createTestApp } from "capsule/testing";
import type server from "../server/index";

export const app = createTestApp<typeof server>();
export const teacher = app.user("Teacher", { roles: ["teacher"] });

/** A Monday. */
export const TODAY = "2031-05-05T09:00:00Z";

/** On Thursday at 18:30 by the studio's clock. */
export const addClass = (places: number) =>
  teacher.mutation("addClass", { title: "Flow", startsAt: Date.parse("2031-05-08T17:30:00Z"), minutes: 60, places });

/** One who has paid for five classes. */
export async function member(name: string) {
  const user = app.user(name);
  await app.payments.pay(await user.mutation("buy", "five"));
  return user;
}

export const subjectsTo = async (to: string) => (await app.mail.list({ to })).map(({ subject }) => subject);

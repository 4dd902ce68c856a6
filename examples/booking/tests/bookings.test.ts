import { beforeEach, expect, it } from "capsule/testing";
import { addClass, app, member, subjectsTo, TODAY, teacher } from "./studio";

beforeEach(() => app.clock.set(TODAY));

it("gives a place that comes free to the first on the waitlist", async () => {
  const flow = await addClass(1);
  const [first, second, third] = [await member("First"), await member("Second"), await member("Third")];
  expect(await first.mutation("book", flow)).toBe("booked");
  await expect(first.mutation("book", flow)).rejects.toThrow("already");
  expect(await second.mutation("book", flow)).toBe("waiting");
  await third.mutation("book", flow);

  const bookingId = (await first.query("account"))?.bookings[0]?.id ?? "";
  await expect(second.mutation("cancel", bookingId)).rejects.toThrow("no such booking");
  await first.mutation("cancel", bookingId);
  expect(await first.query("account")).toMatchObject({ balance: 5, bookings: [] });
  expect(await second.query("account")).toMatchObject({ balance: 4, bookings: [{ state: "booked" }] });
  expect(await subjectsTo("second@example.test")).toEqual(["A place is yours: Flow"]);

  await app.clock.advance("4d");
  expect(await subjectsTo("first@example.test")).toEqual(["You are booked: Flow"]);
  expect(await subjectsTo("third@example.test")).toEqual([]);
  expect(await third.query("account")).toMatchObject({ balance: 5 });
});

it("reminds a member once, a day before", async () => {
  await (await member("Member")).mutation("book", await addClass(1));
  await app.clock.advance("56h");
  expect(await subjectsTo("member@example.test")).toEqual(["You are booked: Flow"]);
  await app.clock.advance("7d");
  const [, reminder, ...more] = await app.mail.list({ to: "member@example.test" });
  expect(reminder?.subject).toBe("Reminder: Flow");
  expect(reminder?.text).toContain("8 May at 18:30");
  expect(more).toEqual([]);
});

it("tells everyone of a class that is called off, and gives it back", async () => {
  const [flow, booked] = [await addClass(1), await member("Member")];
  await booked.mutation("book", flow);
  await teacher.mutation("callOff", flow);
  await app.clock.advance("7d");
  expect(await subjectsTo("member@example.test")).toEqual(["You are booked: Flow", "Called off: Flow"]);
  expect(await booked.query("account")).toMatchObject({ balance: 5 });
});

import { id, number, oneOf, type QueryServerContext, type ServerContext, string, table, userId } from "capsule/server";

export const schema = {
  classes: table({ title: string(), startsAt: number(), minutes: number(), places: number() }).index("by_start", [
    "startsAt",
  ]),
  bookings: table({
    classId: id("classes"),
    userId: userId(),
    name: string(),
    email: string(),
    startsAt: number(),
    state: oneOf("booked", "waiting"),
  })
    .unique("one_each", ["classId", "userId"], { message: "You have booked this class already." })
    .index("by_class", ["classId", "state"])
    .index("by_user", ["userId", "startsAt"]),
  credits: table({ userId: userId(), change: number(), reason: string() }).index("by_user", ["userId"]),
  orders: table({
    userId: userId(),
    pack: string(),
    classes: number(),
    cents: number(),
    refundedCents: number().default(0),
  }),
  /** A refund is a row below zero. */
  takings: table({ week: string(), cents: number() }).index("by_week", ["week"]),
};

export type Reader = QueryServerContext<typeof schema>;
export type Writer = ServerContext<typeof schema>;

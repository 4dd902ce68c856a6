import { capsule, job, mutation, query } from "capsule/server";
import { MAX_PLACES, MAX_WAITING, STUDIO } from "../shared/studio";
import { DAY } from "../shared/time";
import { book, bookingsOf, callOff, cancel, closeWaitlist, forgetMember, remind, requireComingClass } from "./bookings";
import { addClass, addSamples, classesAfter, type NewClass } from "./classes";
import { balanceOf, creditPack, revenueByWeek, startCheckout, takeBackPack } from "./packs";
import { schema } from "./schema";

export default capsule({
  name: STUDIO,
  auth: { email: true, roles: ["teacher"], onAccountDelete: (ctx, { userId }) => forgetMember(ctx, userId) },
  schema,
  queries: {
    /** It does not ask who is calling, so the page is rendered with it. */
    timetable: query(async (ctx) => {
      const listed = [];
      for (const { id, title, startsAt, minutes, places } of await classesAfter(ctx, Date.now()))
        listed.push({ id, title, startsAt, minutes, free: places - (await bookingsOf(ctx, id, "booked").count()) });
      return listed;
    }),
    /** `null` for a guest. */
    account: query(async (ctx) => {
      if (!ctx.auth.isSignedIn) return null;
      const me = ctx.auth.requireSignedIn().userId;
      const coming = ctx.db.bookings.withIndex("by_user", (q) => q.eq("userId", me).gt("startsAt", Date.now()));
      const bookings = [];
      for (const { id, classId, startsAt, state } of await coming.take(100))
        bookings.push({ id, classId, startsAt, state, title: (await ctx.db.classes.get(classId))?.title ?? "" });
      const history = ctx.db.credits.withIndex("by_user", (q) => q.eq("userId", me));
      return { balance: await balanceOf(ctx, me), bookings, history: await history.order("desc").take(10) };
    }),
    /** A class stays here for some hours after it begins. */
    rosters: query(async (ctx) => {
      ctx.auth.requireRole("teacher");
      const rosters = [];
      for (const listed of await classesAfter(ctx, Date.now() - DAY / 4)) {
        const booked = await bookingsOf(ctx, listed.id, "booked").take(MAX_PLACES);
        rosters.push({ ...listed, booked, waiting: await bookingsOf(ctx, listed.id, "waiting").take(MAX_WAITING) });
      }
      return rosters;
    }),
    revenue: query((ctx) => {
      ctx.auth.requireRole("owner");
      return revenueByWeek(ctx);
    }),
  },
  mutations: {
    buy: mutation((ctx, packId: string) => startCheckout(ctx, packId)),
    book: mutation((ctx, classId: string) => book(ctx, classId)),
    cancel: mutation(async (ctx, bookingId: string) => {
      const me = ctx.auth.requireSignedIn().userId;
      const booking = typeof bookingId === "string" ? await ctx.db.bookings.get(bookingId) : null;
      if (booking?.userId !== me) throw new Error("There is no such booking.");
      await cancel(ctx, booking);
    }),
    addClass: mutation((ctx, fields: NewClass) => {
      ctx.auth.requireRole("teacher");
      return addClass(ctx, fields);
    }),
    callOff: mutation(async (ctx, classId: string) => {
      ctx.auth.requireRole("teacher");
      await callOff(ctx, await requireComingClass(ctx, classId));
    }),
    seed: mutation(async (ctx) => {
      ctx.auth.requireRole("owner");
      if (!(await ctx.db.classes.withIndex("by_start").first())) await addSamples(ctx);
    }),
  },
  payments: {
    onPaid: (ctx, { reference, cents }) => creditPack(ctx, reference, cents),
    onRefunded: (ctx, { reference, cents }) => takeBackPack(ctx, reference, cents),
  },
  jobs: {
    remind: job((ctx, bookingId: string) => ctx.transaction((tx) => remind(tx, bookingId))),
    closeWaitlist: job((ctx, classId: string) => ctx.transaction((tx) => closeWaitlist(tx, classId))),
  },
});

import { MAX_PLACES, MAX_WAITING, STUDIO } from "../shared/studio";
import { DAY, formatWhen } from "../shared/time";
import { balanceOf } from "./packs";
import type { Reader, Writer } from "./schema";

type Class = NonNullable<Awaited<ReturnType<Reader["db"]["classes"]["get"]>>>;
type Booking = NonNullable<Awaited<ReturnType<Reader["db"]["bookings"]["get"]>>>;

/** Whoever came first is first. */
export const bookingsOf = (ctx: Reader, classId: string, state: Booking["state"]) =>
  ctx.db.bookings.withIndex("by_class", (q) => q.eq("classId", classId).eq("state", state));

export async function requireComingClass(ctx: Reader, classId: unknown): Promise<Class> {
  const found = typeof classId === "string" ? await ctx.db.classes.get(classId) : null;
  if (!found) throw new Error("There is no such class.");
  if (found.startsAt <= Date.now()) throw new Error("This class has begun.");
  return found;
}

const tell = (ctx: Writer, booking: Booking, { title, startsAt }: Class, news: string, more: string) =>
  ctx.email.send({
    to: booking.email,
    subject: `${news}: ${title}`,
    text: `${title} at ${STUDIO}, ${formatWhen(startsAt)}.\n\n${more}\n\nYour classes: ${ctx.appUrl("/account")}`,
  });

async function confirm(ctx: Writer, booking: Booking, booked: Class, news: string) {
  await tell(ctx, booking, booked, news, "If you cannot come, cancel before it begins, and you keep the class.");
  const at = booked.startsAt - DAY;
  if (at > Date.now()) await ctx.jobs.add("remind", [booking.id], { at });
}

async function giveBack(ctx: Writer, booking: Booking, reason: string) {
  await ctx.db.bookings.delete(booking.id);
  await ctx.db.credits.insert({ userId: booking.userId, change: 1, reason });
}

export async function book(ctx: Writer, classId: string): Promise<Booking["state"]> {
  const { userId, displayName, email } = ctx.auth.requireSignedIn();
  if (!email) throw new Error("Sign in with an email address, so that we can write to you.");
  const wanted = await requireComingClass(ctx, classId);
  if ((await balanceOf(ctx, userId)) < 1) throw new Error("You have no classes left. Buy a pack first.");
  const state = (await bookingsOf(ctx, classId, "booked").count()) < wanted.places ? "booked" : "waiting";
  if (state === "waiting" && (await bookingsOf(ctx, classId, state).count()) >= MAX_WAITING)
    throw new Error("This class and its waitlist are full.");
  const { startsAt, title } = wanted;
  const booking = await ctx.db.bookings.insert({ classId, userId, name: displayName, email, startsAt, state });
  await ctx.db.credits.insert({ userId, change: -1, reason: title });
  if (state === "booked") await confirm(ctx, booking, wanted, "You are booked");
  return state;
}

/** A place that comes free goes to the first on the waitlist. */
export async function cancel(ctx: Writer, booking: Booking) {
  const left = await requireComingClass(ctx, booking.classId);
  await giveBack(ctx, booking, `Cancelled ${left.title}`);
  const next = booking.state === "booked" ? await bookingsOf(ctx, left.id, "waiting").first() : null;
  if (!next) return;
  await ctx.db.bookings.update(next.id, { state: "booked" });
  await confirm(ctx, next, left, "A place is yours");
}

export async function callOff(ctx: Writer, dropped: Class) {
  const everyone = ctx.db.bookings.withIndex("by_class", (q) => q.eq("classId", dropped.id));
  for (const booking of await everyone.take(MAX_PLACES + MAX_WAITING)) {
    await giveBack(ctx, booking, `${dropped.title} was called off`);
    await tell(ctx, booking, dropped, "Called off", "We are sorry. The class is back in your balance.");
  }
  await ctx.db.classes.delete(dropped.id);
}

export async function remind(ctx: Writer, bookingId: string) {
  const booking = await ctx.db.bookings.get(bookingId);
  const coming = booking && (await ctx.db.classes.get(booking.classId));
  if (!booking || !coming || coming.startsAt <= Date.now()) return;
  await tell(ctx, booking, coming, "Reminder", "Come ten minutes early. We have mats.");
}

export async function closeWaitlist(ctx: Writer, classId: string) {
  for (const booking of await bookingsOf(ctx, classId, "waiting").take(MAX_WAITING))
    await giveBack(ctx, booking, "No place came free");
}

/** Frees their places, and removes their name and address. Orders stay, since one may yet be refunded. */
export async function forgetMember(ctx: Writer, userId: string) {
  for (const booking of await ctx.db.bookings.withIndex("by_user", (q) => q.eq("userId", userId)).collect()) {
    await (booking.startsAt > Date.now() ? cancel(ctx, booking) : ctx.db.bookings.delete(booking.id));
  }
}

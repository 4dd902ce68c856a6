import { CHART_WEEKS, CURRENCY, formatPrice, PACKS } from "../shared/studio";
import { addDays, weekOf } from "../shared/time";
import type { Reader, Writer } from "./schema";

export const balanceOf = (ctx: Reader, userId: string) =>
  ctx.db.credits.withIndex("by_user", (q) => q.eq("userId", userId)).sum("change");

/** The visitor only names a pack. Its price is the server's, and its classes come with `onPaid`. */
export async function startCheckout(ctx: Writer, packId: string): Promise<string> {
  const { userId } = ctx.auth.requireSignedIn();
  const pack = PACKS.find(({ id }) => id === packId);
  if (!pack) throw new Error("There is no such pack.");
  const { name, classes, cents } = pack;
  const order = await ctx.db.orders.insert({ userId, pack: name, classes, cents });
  return ctx.payments.checkout({
    items: [{ name, cents }],
    currency: CURRENCY,
    reference: order.id,
    returnTo: "/account",
  });
}

export async function creditPack(ctx: Writer, orderId: string, cents: number) {
  const order = await ctx.db.orders.get(orderId);
  if (!order) throw new Error(`The order ${orderId} was paid, and is gone`);
  await ctx.db.credits.insert({ userId: order.userId, change: order.classes, reason: order.pack });
  await ctx.db.takings.insert({ week: weekOf(Date.now()), cents });
}

/** Takes back classes in step with the money. Those already used leave the balance below zero. */
export async function takeBackPack(ctx: Writer, orderId: string, cents: number) {
  const order = await ctx.db.orders.get(orderId);
  if (!order) throw new Error(`The order ${orderId} was refunded, and is gone`);
  const refundedCents = order.refundedCents + cents;
  const classesIn = (amount: number) => Math.floor((order.classes * amount) / order.cents);
  const change = classesIn(order.refundedCents) - classesIn(refundedCents);
  await ctx.db.orders.update(order.id, { refundedCents });
  await ctx.db.credits.insert({ userId: order.userId, change, reason: `Refund of ${formatPrice(cents)}` });
  await ctx.db.takings.insert({ week: weekOf(Date.now()), cents: -cents });
}

/** The oldest week first, with the empty ones. */
export async function revenueByWeek(ctx: Reader) {
  const first = addDays(weekOf(Date.now()), -7 * (CHART_WEEKS - 1));
  const sums = await ctx.db.takings
    .withIndex("by_week", (q) => q.gte("week", first))
    .groups({ by: "week", sum: "cents" });
  return Array.from({ length: CHART_WEEKS }, (_, index) => {
    const week = addDays(first, 7 * index);
    return { week, cents: sums.find(({ key }) => key === week)?.sum ?? 0 };
  });
}

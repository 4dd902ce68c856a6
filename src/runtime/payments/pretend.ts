// What takes Stripe's place in Preview and in checks. It only makes up facts: all that follows from them is as in a live app.
import { type Checkout, type PaymentBook, refundableOf, stateAt } from "../../database/payments/book.ts";
import { type Facts, settle } from "../../database/payments/settle.ts";
import { randomId } from "../../lib/digest.ts";
import { DAY_MS } from "../../lib/durations.ts";
import type { Interval } from "../../protocol/checkouts.ts";
import { ApiError } from "../../protocol/errors.ts";
import { formatMoney } from "../../protocol/money.ts";
import type { PretendBody, Subscription } from "../../protocol/payments.ts";
import type { SqlExecutor } from "../../storage/sql.ts";

const conflict = (message: string) => new ApiError("conflict", message);

const noSuchCheckout = (): ApiError =>
  new ApiError("not_found", "There is no such checkout. Give the URL that ctx.payments.checkout gave");

/** A month from the 31st ends on the last day of the next. */
function periodAfter(time: number, interval: Interval): number {
  if (interval === "day" || interval === "week") return time + (interval === "day" ? 1 : 7) * DAY_MS;
  const date = new Date(time);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + (interval === "month" ? 1 : 12));
  if (date.getUTCDate() !== day) date.setUTCDate(0);
  return date.getTime();
}

const paymentOf = ({ terms }: Checkout, at: number) => ({
  id: `pretend_pay_${randomId(8)}`,
  intent: null,
  cents: terms.cents,
  at,
});

const ended = (subscription: Subscription, endsAt: number): Facts => ({
  subscription: { ...subscription, status: "canceled", endsAt },
});

function atCheckout(checkout: Checkout, action: PretendBody["action"], now: number): Facts {
  const { recurring } = checkout.terms;
  if (action !== "pay" && action !== "decline") throw conflict("This checkout has not been paid");
  if (stateAt(checkout, now) === "expired") throw conflict("This checkout has expired: its link lasts for 24 hours");
  if (action === "decline") return { state: "declined" };
  const payments = [paymentOf(checkout, now)];
  if (!recurring) return { payments };
  const subscription = { status: "active", periodEnd: periodAfter(now, recurring), endsAt: null } as const;
  return { payments, subscriptionId: `pretend_sub_${randomId(8)}`, subscription };
}

function afterPayment(checkout: Checkout, action: PretendBody["action"], now: number): Facts {
  const { subscription, terms } = checkout;
  if (action === "pay" || (action === "decline" && !subscription))
    throw conflict("This checkout has been paid already");
  if (!subscription || !terms.recurring) throw conflict("This checkout is no subscription");
  if (subscription.status === "canceled") throw conflict("This subscription has ended");
  if (action === "cancel") return ended(subscription, now);
  if (subscription.endsAt !== null) return ended(subscription, subscription.endsAt);
  // As at Stripe, the next period begins whether or not it is paid for.
  const periodEnd =
    subscription.status === "past_due" ? subscription.periodEnd : periodAfter(subscription.periodEnd, terms.recurring);
  if (action === "decline") return { subscription: { ...subscription, status: "past_due", periodEnd } };
  return { payments: [paymentOf(checkout, now)], subscription: { ...subscription, status: "active", periodEnd } };
}

async function refundOf(book: PaymentBook, sql: SqlExecutor, checkout: Checkout, asked?: number): Promise<Facts> {
  const refunds = await book.refundsOf(sql, checkout.id);
  const payment = (await book.paymentsOf(sql, checkout.id)).findLast((each) => refundableOf(each, refunds) > 0);
  if (!payment) throw conflict("This checkout has been refunded in full already");
  const left = refundableOf(payment, refunds);
  const cents = asked ?? left;
  if (cents > left) throw conflict(`Only ${formatMoney(left, checkout.terms.currency)} is left to refund`);
  return { refunds: [{ id: randomId(16), payment: payment.id, cents, state: "done", error: null }] };
}

/** Does what a payer, their bank or the owner would. */
export function pretend(book: PaymentBook, id: string, { action, cents }: PretendBody, now: number): Promise<void> {
  return book.sql.transaction(async (transaction) => {
    const checkout = await book.find(transaction, id);
    if (!checkout) throw noSuchCheckout();
    const facts =
      checkout.state !== "paid"
        ? atCheckout(checkout, action, now)
        : action === "refund"
          ? await refundOf(book, transaction, checkout, cents)
          : afterPayment(checkout, action, now);
    await transaction.run("UPDATE app_checkouts SET mode = 'pretend' WHERE id = ?", id);
    await settle(book, transaction, checkout, facts, now);
  });
}

/** Grants the refunds and the cancellations that the app has asked for. */
export function grantRequests(book: PaymentBook, now: number): Promise<void> {
  return book.sql.transaction(async (transaction) => {
    for (const checkout of await book.checkouts(transaction, "check_at IS NOT NULL")) {
      const { id, subscription, cancel } = checkout;
      const asked = (await book.refundsOf(transaction, id)).filter(({ state }) => state === "asked");
      const facts: Facts = { refunds: asked.map((refund) => ({ ...refund, state: "done" })) };
      if (subscription && cancel === "now") Object.assign(facts, ended(subscription, now));
      if (subscription && cancel === "later") facts.subscription = { ...subscription, endsAt: subscription.periodEnd };
      await settle(book, transaction, checkout, facts, now);
      await transaction.run("UPDATE app_checkouts SET check_at = NULL, cancel = NULL WHERE id = ?", id);
    }
  });
}

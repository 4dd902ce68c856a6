import type { CheckoutState, PaymentHook } from "../../protocol/checkouts.ts";
import { isSameValue } from "../../protocol/field-values.ts";
import type { Subscription } from "../../protocol/payments.ts";
import type { SqlExecutor } from "../../storage/sql.ts";
import { type Checkout, type Payment, type PaymentBook, type Refund, sumOf } from "./book.ts";

/** What is true of a checkout, as Stripe or the pretend checkout has it. What is left out has not changed. */
export interface Facts {
  state?: CheckoutState;
  email?: string | null;
  subscriptionId?: string | null;
  subscription?: Subscription;
  /** These two give the oldest first. */
  payments?: Pick<Payment, "id" | "intent" | "cents" | "at">[];
  refunds?: Refund[];
}

/** What has been learnt. */
export interface News {
  hooks: PaymentHook[];
  failedRefunds: Refund[];
}

/**
 * Records what is new in `facts`, and queues one call of a hook for each. Facts may be given any number of times. A payment
 * is queued before its refunds, and a subscription's state only once it has been paid for.
 */
export async function settle(
  book: PaymentBook,
  transaction: SqlExecutor,
  checkout: Checkout,
  facts: Facts,
  now: number,
): Promise<News> {
  const news: News = { hooks: [], failedRefunds: [] };
  const subscriptionId = checkout.subscriptionId ?? facts.subscriptionId ?? null;
  const email = checkout.isForgotten ? null : (facts.email?.toLowerCase() ?? checkout.email);
  async function queue(hook: PaymentHook, event: object): Promise<void> {
    news.hooks.push(hook);
    await transaction.run(
      "INSERT INTO app_hook_calls (book, checkout, hook, event, at) VALUES (?, ?, ?, ?, ?)",
      ...[book.name, checkout.id, hook, JSON.stringify(event), now],
    );
  }

  const paid = new Map((await book.paymentsOf(transaction, checkout.id)).map(({ id, cents }) => [id, cents]));
  for (const { id, intent, cents, at } of facts.payments ?? []) {
    if (paid.has(id)) continue;
    await transaction.run(
      "INSERT INTO app_payments (book, id, checkout, intent, cents, at) VALUES (?, ?, ?, ?, ?, ?)",
      ...[book.name, id, checkout.id, intent, cents, at],
    );
    await queue("onPaid", { cents, paymentId: id, subscriptionId, isRenewal: paid.size > 0 });
    paid.set(id, cents);
  }

  const refunds = new Map((await book.refundsOf(transaction, checkout.id)).map((refund) => [refund.id, refund]));
  for (const refund of facts.refunds ?? []) {
    const { id, payment, cents, state, error } = refund;
    const before = refunds.get(id)?.state;
    // A bank can still send back a refund that was done. Nothing else follows that state.
    if (before === state || (before === "done" && state !== "failed")) continue;
    refunds.set(id, refund);
    await transaction.run(
      `INSERT INTO app_refunds (book, id, checkout, payment, cents, state, error) VALUES (?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET state = excluded.state, error = excluded.error`,
      ...[book.name, id, checkout.id, payment, cents, state, error],
    );
    if (state === "failed") news.failedRefunds.push(refund);
    if (state !== "done") continue;
    const refundedCents = sumOf(
      [...refunds.values()].filter((each) => each.payment === payment && each.state === state),
    );
    const isFull = refundedCents >= (paid.get(payment) ?? 0);
    await queue("onRefunded", { cents, paymentId: payment, refundedCents, isFull });
  }

  const mayChange = paid.size > 0 && checkout.subscription?.status !== "canceled";
  const subscription = (mayChange && facts.subscription) || checkout.subscription;
  if (!isSameValue(subscription, checkout.subscription))
    await queue("onSubscriptionChanged", { cents: checkout.terms.cents, subscriptionId, ...subscription });

  const state = paid.size > 0 ? "paid" : (facts.state ?? checkout.state);
  await transaction.run(
    "UPDATE app_checkouts SET state = ?, email = ?, subscription_id = ?, subscription = ? WHERE id = ?",
    ...[state, email, subscriptionId, subscription && JSON.stringify(subscription), checkout.id],
  );
  if (news.hooks.length > 0) await book.onWork(transaction);
  return news;
}

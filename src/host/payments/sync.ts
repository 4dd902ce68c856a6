import type { Checkout, Payment, PaymentBook, Refund } from "../../database/payments/book.ts";
import { type Facts, type News, settle } from "../../database/payments/settle.ts";
import { clock } from "../../lib/clock.ts";
import { DAY_MS } from "../../lib/durations.ts";
import type { SqlExecutor } from "../../storage/sql.ts";
import { type StripeApi, type StripeError, stripeErrorOf } from "../../stripe/api.ts";
import { cancelSubscription, createRefund, readCheckout, readRefunds } from "../../stripe/checkouts.ts";

const HOUR_MS = 3_600_000;
const FIRST_WAIT_MS = 3000;
const FAILURE_WAIT_MS = { first: 2000, most: 6 * HOUR_MS };
/** Stripe charges a renewal about an hour into its period. */
const AFTER_PERIOD_MS = 2 * HOUR_MS;
/** These take two hours and a month. An event, a new key or a person then starts the asking again. */
const MAX_FAILURES = { unknown: 8, other: 128 };

export const between = (least: number, value: number, most: number): number => Math.min(most, Math.max(least, value));

/** The longer it has waited, the less often it is asked about. The account's events tell of all else. */
export function nextCheckOf(
  checkout: Pick<Checkout, "state" | "openedAt" | "subscription">,
  refunds: Refund[],
  now: number,
): number | null {
  const { state, openedAt, subscription } = checkout;
  if (state === "open" || state === "processing")
    return (
      now + Math.round(between(FIRST_WAIT_MS, (now - (openedAt ?? now)) / 2, state === "open" ? HOUR_MS : 6 * HOUR_MS))
    );
  if (refunds.some((refund) => refund.state === "pending")) return now + 6 * HOUR_MS;
  if (!subscription || subscription.status === "canceled") return null;
  const renewedAt = subscription.periodEnd + AFTER_PERIOD_MS;
  return renewedAt > now ? renewedAt : now + DAY_MS;
}

async function send(api: StripeApi, payment: Pick<Payment, "id" | "intent">, refund: Refund): Promise<Refund> {
  const { id, intent } = payment;
  if (!intent) return { ...refund, state: "failed", error: "This was not paid through Stripe" };
  return createRefund(api, { id, intent }, refund).catch((thrown) => {
    if (!stripeErrorOf(thrown).isFinal) throw thrown;
    return { ...refund, state: "failed", error: thrown.message };
  });
}

/** Sends what the app has asked for, and reads what is true. What could not be sent keeps nothing from being read. */
async function exchange(
  api: StripeApi,
  book: PaymentBook,
  checkout: Checkout,
): Promise<{ facts: Facts; failure?: StripeError }> {
  const { id, cancel, subscriptionId } = checkout;
  let failure: StripeError | undefined;
  function noteFailure(error: unknown): [] {
    failure = stripeErrorOf(error);
    return [];
  }
  if (cancel && subscriptionId) await cancelSubscription(api, subscriptionId, cancel).catch(noteFailure);
  const facts = await readCheckout(api, checkout, clock.now());
  if (facts.subscription?.status === "canceled") failure = undefined;
  // The app never hears of it, and its payer is told to start again, so nobody else would end it.
  else if (facts.state === "declined" && facts.subscriptionId)
    await cancelSubscription(api, facts.subscriptionId, "now").catch(noteFailure);

  const [known, stored] = [await book.paymentsOf(book.sql, id), await book.refundsOf(book.sql, id)];
  const unsettled = stored.filter(({ state }) => state === "asked" || state === "pending");
  const knownIds = new Set(known.map((payment) => payment.id));
  const refunds: Refund[] = [];
  for (const payment of [
    ...known.filter((each) => each.isStale || unsettled.some((refund) => refund.payment === each.id)),
    ...(facts.payments ?? []).filter((each) => !knownIds.has(each.id)),
  ]) {
    const found = payment.intent ? await readRefunds(api, { id: payment.id, intent: payment.intent }) : [];
    refunds.push(...found);
    for (const refund of unsettled)
      if (refund.state === "asked" && refund.payment === payment.id && !found.some((each) => each.id === refund.id))
        refunds.push(...(await send(api, payment, refund).then((sent) => [sent], noteFailure)));
  }
  return { facts: { ...facts, refunds }, failure };
}

async function putOff(
  transaction: SqlExecutor,
  checkout: Checkout,
  failure: StripeError,
  now: number,
): Promise<string> {
  const { id, failures } = checkout;
  const problem = failure.isUnknown
    ? "The connected Stripe account does not know it. It may be another account's"
    : failure.message;
  const isGivenUp = failures >= MAX_FAILURES[failure.isUnknown ? "unknown" : "other"];
  const wait = Math.min(FAILURE_WAIT_MS.first * 3 ** failures, FAILURE_WAIT_MS.most);
  await transaction.run(
    "UPDATE app_checkouts SET check_at = ?, failures = failures + 1, problem = ? WHERE id = ?",
    ...[isGivenUp ? null : now + wait, problem, id],
  );
  return problem;
}

export type Synced = Partial<News> & { problem?: string };

/** Brings one checkout into line with Stripe. Two of these must never run at once for one checkout. */
export async function sync(api: StripeApi, book: PaymentBook, checkout: Checkout): Promise<Synced> {
  const { id, hints } = checkout;
  const { facts, failure } = await exchange(api, book, checkout).catch((error) => ({
    facts: {},
    failure: stripeErrorOf(error),
  }));
  const now = clock.now();
  return book.sql.transaction(async (transaction) => {
    // While Stripe was asked, its payer's account may have been deleted, or the app may have gone live.
    const current = await book.find(transaction, id);
    if (!current) return {};
    const news = await settle(book, transaction, current, facts, now);
    if (failure) return { ...news, problem: await putOff(transaction, current, failure, now) };
    const settled = (await book.find(transaction, id)) ?? checkout;
    await transaction.run("UPDATE app_checkouts SET failures = 0, problem = NULL WHERE id = ?", id);
    // What was hinted at meanwhile may have happened after it was read, so it stays due.
    if (settled.hints !== hints) return news;
    const next = nextCheckOf(settled, await book.refundsOf(transaction, id), now);
    await transaction.run("UPDATE app_checkouts SET check_at = ?, cancel = NULL WHERE id = ?", next, id);
    await transaction.run("UPDATE app_payments SET is_stale = 0 WHERE checkout = ? AND is_stale = 1", id);
    return news;
  });
}

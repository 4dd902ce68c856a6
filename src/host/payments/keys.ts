// What a change of key, or its removal, means for the checkouts that are under way.
import type { PaymentBook } from "../../database/payments/book.ts";
import { settle } from "../../database/payments/settle.ts";
import { clock } from "../../lib/clock.ts";
import { Pace } from "../../lib/pace.ts";
import { modeOfKey } from "../../protocol/payments.ts";
import { StripeApi, stripeErrorOf } from "../../stripe/api.ts";
import { expireSession, readCheckout } from "../../stripe/checkouts.ts";

const MAX_CLOSED = 100;
const AT_ONCE = 4;
const MS_PER_SUBSCRIPTION = 0.3;

/**
 * Ends the newest sessions that `from` opened and `to` cannot see, since nobody would hear of their being paid. One that
 * Stripe does not end stays open here too, and counts once its account is connected again.
 */
export async function closeSessions(book: PaymentBook, origin: string, from: string, to?: string): Promise<void> {
  const clause = `state = 'open' AND mode = ? ORDER BY created_at DESC LIMIT ${MAX_CLOSED}`;
  const open = await book.checkouts(book.sql, clause, modeOfKey(from));
  const [newest] = open;
  if (newest && to && modeOfKey(to) === modeOfKey(from)) {
    const answer = await readCheckout(new StripeApi(origin, to), newest, clock.now()).catch(stripeErrorOf);
    if (!(answer instanceof Error && answer.isUnknown)) return;
  }
  const api = new StripeApi(origin, from);
  const query =
    "UPDATE app_checkouts SET state = 'expired', check_at = NULL, problem = NULL WHERE id = ? AND state = 'open'";
  while (open.length > 0) {
    const batch = open.splice(0, AT_ONCE);
    const failures = await Promise.all(
      batch.map((each) => expireSession(api, each).then(() => book.sql.run(query, each.id), stripeErrorOf)),
    );
    // With a revoked key or no answer, the rest would fare no better.
    if (failures.some((failure) => failure && !failure.isFinal && !failure.isUnknown)) return;
  }
}

/** A live key hears nothing more of them, so each would give its access for ever, and could never be cancelled. */
export async function endTestSubscriptions(book: PaymentBook): Promise<void> {
  const clause = "mode = 'test' AND subscription_id > ? AND subscription IS NOT NULL ORDER BY subscription_id LIMIT 1";
  const pace = new Pace();
  for (let after: string | null | undefined = ""; typeof after === "string"; await pace.spend(MS_PER_SUBSCRIPTION)) {
    const last: string = after;
    after = await book.sql.transaction(async (transaction) => {
      const [checkout] = await book.checkouts(transaction, clause, last);
      if (!checkout?.subscription) return undefined;
      const now = clock.now();
      const subscription = { ...checkout.subscription, status: "canceled", endsAt: now } as const;
      await settle(book, transaction, checkout, { subscription }, now);
      await transaction.run("UPDATE app_checkouts SET cancel = NULL WHERE id = ?", checkout.id);
      return checkout.subscriptionId;
    });
  }
}

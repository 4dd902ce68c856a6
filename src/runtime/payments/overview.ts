import { type Checkout, type PaymentBook, stateAt } from "../../database/payments/book.ts";
import { marksFor } from "../../database/payments/hook-calls.ts";
import { clip } from "../../lib/words.ts";
import { PAYMENT_HOOKS } from "../../protocol/checkouts.ts";
import type {
  CheckoutInfo,
  HookCallInfo,
  PaymentMode,
  PaymentsFilter,
  PaymentsOverview,
} from "../../protocol/payments.ts";

const PAGE_SIZE = 50;
const MAX_PAYMENTS = 24;
const MAX_STUCK = 50;

interface Standing {
  /** Those that the served release has. */
  hooks: string[];
  mode: PaymentMode | undefined;
  now: number;
}

/** Why what was asked of it cannot be sent. */
function obstacleTo({ mode }: Checkout, standing: Standing): string | null {
  if (mode === standing.mode) return null;
  return standing.mode
    ? `It was paid in Stripe's ${mode} mode, and the key is for ${standing.mode} mode`
    : "Payments are not connected";
}

async function infoOf(book: PaymentBook, checkout: Checkout, standing: Standing): Promise<CheckoutInfo> {
  const { id, createdAt, reference, userId, email, terms, mode, subscription, subscriptionId, cancel } = checkout;
  const [payments, refunds] = [await book.paymentsOf(book.sql, id), await book.refundsOf(book.sql, id)];
  const isWaiting = cancel !== null || refunds.some(({ state }) => state === "asked");
  const names = terms.items.map(({ name, quantity }) => (quantity > 1 ? `${name} × ${quantity}` : name));
  return {
    ...{ id, createdAt, reference, userId, email, mode, summary: clip(names.join(", "), 200) },
    ...{ cents: terms.cents, currency: terms.currency, recurring: terms.recurring },
    state: stateAt(checkout, standing.now),
    subscription:
      subscription && subscriptionId ? { ...subscription, id: subscriptionId, isCancelAsked: cancel !== null } : null,
    payments: payments
      .slice(-MAX_PAYMENTS)
      .reverse()
      .map(({ id, cents, at }) => ({
        ...{ id, cents, at },
        refunds: refunds.filter(({ payment }) => payment === id).map(({ payment: _, ...refund }) => refund),
      })),
    problem: (isWaiting ? obstacleTo(checkout, standing) : null) ?? checkout.problem,
  };
}

/** An app with some hooks may well not want the others, so only one with none is missing any. */
async function stuckOf(
  { sql, name }: PaymentBook,
  { hooks }: Standing,
): Promise<Pick<PaymentsOverview, "stuck" | "stuckCount">> {
  const shown = hooks.length > 0 ? hooks : PAYMENT_HOOKS;
  const from = `FROM app_hook_calls AS calls JOIN app_checkouts AS checkouts ON checkouts.id = calls.checkout
    WHERE calls.book = ? AND calls.state IN ('waiting', 'undone') AND hook IN (${marksFor(shown)})
    ${hooks.length > 0 ? "AND (calls.state = 'undone' OR error IS NOT NULL)" : ""}`;
  type Row = Pick<HookCallInfo, "id" | "hook" | "reference" | "at" | "tries" | "error"> &
    Record<"state" | "event" | "terms", string> & { dueAt: number };
  const rows = await sql.all<Row>(
    `SELECT calls.num AS id, hook, reference, at, tries, error, calls.state, event, terms, due_at AS dueAt ${from}
     ORDER BY calls.num LIMIT ${MAX_STUCK}`,
    ...[name, ...shown],
  );
  const stuck = rows.map(({ state: stored, event, terms, dueAt, ...row }): HookCallInfo => {
    const state = stored === "undone" ? "undone" : hooks.length === 0 ? "no-hook" : "failed";
    const money = { cents: JSON.parse(event).cents, currency: JSON.parse(terms).currency };
    return { ...row, ...money, state, nextTryAt: state === "failed" ? dueAt : null };
  });
  const counted = await sql.get<{ count: number }>(`SELECT count(*) AS count ${from}`, name, ...shown);
  return { stuck, stuckCount: counted?.count ?? 0 };
}

const MATCHES = `num IN (
  SELECT num FROM app_checkouts WHERE reference = ? UNION SELECT num FROM app_checkouts WHERE email = ?
  UNION SELECT num FROM app_checkouts WHERE book = ? AND user_id = ?
  UNION SELECT num FROM app_checkouts WHERE id IN (SELECT checkout FROM app_payments WHERE id = ?)
)`;

export async function overviewOf(
  book: PaymentBook,
  standing: Standing,
  filter: PaymentsFilter,
): Promise<PaymentsOverview> {
  const { before = Number.MAX_SAFE_INTEGER, search } = filter;
  const values = search ? [search, search.toLowerCase(), book.name, search, search] : [];
  const clause = `num < ? AND ${search ? MATCHES : "TRUE"} ORDER BY num DESC LIMIT ${PAGE_SIZE + 1}`;
  const found = await book.checkouts(book.sql, clause, before, ...values);
  const checkouts: CheckoutInfo[] = [];
  for (const checkout of found.slice(0, PAGE_SIZE)) checkouts.push(await infoOf(book, checkout, standing));
  const next = found.length > PAGE_SIZE ? found[PAGE_SIZE - 1]?.num : undefined;
  return { mode: standing.mode, checkouts, next, ...(await stuckOf(book, standing)) };
}

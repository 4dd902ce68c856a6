import { DAY_MS } from "../../lib/durations.ts";
import type { CheckoutState, Interval } from "../../protocol/checkouts.ts";
import type { PaymentMode, RefundState, Subscription } from "../../protocol/payments.ts";
import type { Sql, SqlExecutor } from "../../storage/sql.ts";
import { PAYMENT_TABLES } from "./schema.ts";

const LINK_LIFETIME_MS = DAY_MS;
const UNPAID_KEPT_MS = 30 * DAY_MS;
/** Anyone may be able to start a checkout, so one that came to nothing also goes once there are this many newer ones. */
const MAX_UNPAID = 50_000;
const SWEPT_AT_ONCE = 100;

/** What is for sale. It is a stored format. */
interface Terms {
  format: 1;
  items: { name: string; cents: number; quantity: number }[];
  cents: number;
  currency: string;
  recurring: Interval | null;
  /** These two are relative to the app's root. */
  returnTo: string;
  cancelTo: string;
}

export interface NewCheckout {
  /** Whoever knows it can open the checkout. */
  id: string;
  createdAt: number;
  reference: string;
  userId: string | null;
  email: string | null;
  terms: Terms;
}

export interface Checkout extends NewCheckout {
  num: number;
  state: CheckoutState;
  mode: PaymentMode | null;
  openedAt: number | null;
  sessionId: string | null;
  sessionUrl: string | null;
  subscriptionId: string | null;
  subscription: Subscription | null;
  /** A cancellation that has yet to reach Stripe. */
  cancel: "now" | "later" | null;
  hints: number;
  failures: number;
  problem: string | null;
  isForgotten: number;
}

export interface Payment {
  id: string;
  checkout: string;
  intent: string | null;
  cents: number;
  at: number;
  isStale: number;
}

export interface Refund {
  id: string;
  payment: string;
  cents: number;
  state: RefundState;
  error: string | null;
}

const CHECKOUT_COLUMNS = `num, id, created_at AS createdAt, reference, user_id AS userId, email, terms, state, mode,
  opened_at AS openedAt, session_id AS sessionId, session_url AS sessionUrl, subscription_id AS subscriptionId,
  subscription, cancel, hints, failures, problem, is_forgotten AS isForgotten`;
const PAYMENT_COLUMNS = "id, checkout, intent, cents, at, is_stale AS isStale";

/** Stripe will charge it again. */
const RENEWING = "subscription_id IS NOT NULL AND state != 'declined' AND subscription ->> 'endsAt' IS NULL";

type CheckoutRow = Omit<Checkout, "terms" | "subscription"> & { terms: string; subscription: string | null };

/** Once Stripe has a session for it, Stripe decides. */
export function stateAt({ state, sessionId, createdAt }: Checkout, now: number): CheckoutState {
  const hasLapsed = state !== "paid" && sessionId === null && now >= createdAt + LINK_LIFETIME_MS;
  return hasLapsed ? "expired" : state;
}

export const sumOf = (amounts: { cents: number }[]): number => amounts.reduce((sum, { cents }) => sum + cents, 0);

/** What is neither paid back nor on its way back. */
export const refundableOf = (payment: Payment, refunds: Refund[]): number =>
  payment.cents - sumOf(refunds.filter((refund) => refund.payment === payment.id && refund.state !== "failed"));

/** One app's checkouts, with their payments and refunds. */
export class PaymentBook {
  readonly sql: Sql;
  readonly name: string;
  /** Called in each transaction that leaves work to be done, so that an alarm can commit with it. */
  readonly onWork: (transaction: SqlExecutor) => Promise<void>;

  constructor(sql: Sql, name: string, onWork: PaymentBook["onWork"] = async () => {}) {
    this.sql = sql;
    this.name = name;
    this.onWork = onWork;
  }

  /** `clause` follows `WHERE book = ? AND`. */
  async checkouts(sql: SqlExecutor, clause: string, ...values: (string | number)[]): Promise<Checkout[]> {
    const query = `SELECT ${CHECKOUT_COLUMNS} FROM app_checkouts WHERE book = ? AND ${clause}`;
    return (await sql.all<CheckoutRow>(query, this.name, ...values)).map((row) => ({
      ...row,
      terms: JSON.parse(row.terms),
      subscription: JSON.parse(row.subscription ?? "null"),
    }));
  }

  async find(sql: SqlExecutor, id: string): Promise<Checkout | undefined> {
    return (await this.checkouts(sql, "id = ?", id))[0];
  }

  findPayment(sql: SqlExecutor, id: string): Promise<Payment | undefined> {
    return sql.get(`SELECT ${PAYMENT_COLUMNS} FROM app_payments WHERE book = ? AND id = ?`, this.name, id);
  }

  /** These two give the oldest first. */
  paymentsOf(sql: SqlExecutor, checkout: string): Promise<Payment[]> {
    return sql.all(`SELECT ${PAYMENT_COLUMNS} FROM app_payments WHERE checkout = ? ORDER BY num`, checkout);
  }

  refundsOf(sql: SqlExecutor, checkout: string): Promise<Refund[]> {
    return sql.all(
      "SELECT id, payment, cents, state, error FROM app_refunds WHERE checkout = ? ORDER BY num",
      checkout,
    );
  }

  async add(transaction: SqlExecutor, checkouts: NewCheckout[], now: number): Promise<void> {
    for (const { id, createdAt, reference, userId, email, terms } of checkouts)
      await transaction.run(
        "INSERT INTO app_checkouts (book, id, created_at, reference, user_id, email, terms) VALUES (?, ?, ?, ?, ?, ?, ?)",
        ...[this.name, id, createdAt, reference, userId, email, JSON.stringify(terms)],
      );
    for (const state of ["new", "expired", "declined"])
      await transaction.run(
        `DELETE FROM app_checkouts WHERE num IN (
          SELECT num FROM app_checkouts WHERE book = ? AND state = ? ORDER BY created_at LIMIT ${SWEPT_AT_ONCE}
        ) AND (created_at < ? OR num <= (SELECT max(num) FROM app_checkouts) - ${MAX_UNPAID})`,
        ...[this.name, state, now - UNPAID_KEPT_MS],
      );
  }

  /** Has it looked at before any that is merely due. */
  async hint(transaction: SqlExecutor, checkout: string): Promise<void> {
    await transaction.run("UPDATE app_checkouts SET check_at = 0, hints = hints + 1 WHERE id = ?", checkout);
    await this.onWork(transaction);
  }

  async askRefund(transaction: SqlExecutor, id: string, payment: Payment, cents: number): Promise<void> {
    await transaction.run(
      "INSERT INTO app_refunds (book, id, checkout, payment, cents, state) VALUES (?, ?, ?, ?, ?, 'asked')",
      ...[this.name, id, payment.checkout, payment.id, cents],
    );
    await this.hint(transaction, payment.checkout);
  }

  async askCancel(transaction: SqlExecutor, checkout: string, when: "now" | "later"): Promise<void> {
    const query = "UPDATE app_checkouts SET cancel = CASE cancel WHEN 'now' THEN 'now' ELSE ? END WHERE id = ?";
    await transaction.run(query, when, checkout);
    await this.hint(transaction, checkout);
  }

  /** Gives an account the checkouts of the guest who has signed in to it. */
  handOver(transaction: SqlExecutor, from: string, to: string): Promise<void> {
    return transaction.run("UPDATE app_checkouts SET user_id = ? WHERE book = ? AND user_id = ?", to, this.name, from);
  }

  /** For a deleted account: its address goes, and its subscriptions end with their periods, since it can cancel none. */
  async forget(transaction: SqlExecutor, userId: string): Promise<void> {
    const query = "UPDATE app_checkouts SET email = NULL, is_forgotten = 1 WHERE book = ? AND user_id = ?";
    await transaction.run(query, this.name, userId);
    for (const { id } of await this.checkouts(transaction, `user_id = ? AND ${RENEWING}`, userId))
      await this.askCancel(transaction, id, "later");
  }

  async countRenewing(): Promise<number> {
    const query = `SELECT count(*) AS count FROM app_checkouts WHERE book = ? AND ${RENEWING}`;
    return (await this.sql.get<{ count: number }>(query, this.name))?.count ?? 0;
  }

  clear(): Promise<void> {
    return this.sql.transaction(async (transaction) => {
      for (const table of PAYMENT_TABLES) await transaction.run(`DELETE FROM ${table} WHERE book = ?`, this.name);
    });
  }
}

/** Of every scratch run. */
export async function clearBooks(sql: Sql): Promise<void> {
  for (const table of PAYMENT_TABLES) await sql.run(`DELETE FROM ${table}`);
}

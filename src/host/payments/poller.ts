import type { Checkout, PaymentBook } from "../../database/payments/book.ts";
import { marksFor } from "../../database/payments/hook-calls.ts";
import { clock } from "../../lib/clock.ts";
import { sha256Hex } from "../../lib/digest.ts";
import { DAY_MS } from "../../lib/durations.ts";
import { modeOfKey } from "../../protocol/payments.ts";
import { storedValue } from "../../storage/values.ts";
import { StripeApi, stripeErrorOf } from "../../stripe/api.ts";
import { listEvents, type StripeEvent } from "../../stripe/events.ts";
import { between, type Synced, sync } from "./sync.ts";

const AT_ONCE = 4;
/** Between two full batches. It keeps an app well under the 25 requests a second of Stripe's test mode. */
const REST_MS = 1000;
/** For so long after its last payment, an app asks for events. That outlasts a year's subscription. */
const WATCHED_MS = 400 * DAY_MS;
/** Stripe keeps events for 30 days. */
const EVENTS_KEPT_MS = 29 * DAY_MS;
/** Stripe's clock may differ, and it may list an event late. */
const OVERLAP_MS = 300_000;
const EVENTS_WAIT_MS = { least: 15_000, most: 900_000, withWebhook: 3_600_000 };

/** Events up to `readTo` have been read, with the key of this hash. */
const storedCursor = storedValue<{ format: 1; keyHash: string; readTo: number; askedAt: number }>("stripe events");

interface PollerOptions {
  origin: string;
  key(): string | undefined;
  hasWebhook(): boolean;
  onSynced(checkout: Checkout, outcome: Synced): Promise<void>;
}

/** Asks Stripe about a live app's checkouts: those that an event names, and by itself those that may have changed. */
export class Poller {
  readonly #book: PaymentBook;
  readonly #options: PollerOptions;
  #batch: Promise<unknown> = Promise.resolve();
  /** The last answer's, which the next overlaps. */
  #seenEvents = new Set<string>();

  constructor(book: PaymentBook, options: PollerOptions) {
    this.#book = book;
    this.#options = options;
  }

  async dueAt(): Promise<number | undefined> {
    const key = this.#options.key();
    if (!key) return undefined;
    const { sql, name } = this.#book;
    const query =
      "SELECT check_at AS at FROM app_checkouts WHERE book = ? AND check_at IS NOT NULL AND mode = ? ORDER BY check_at LIMIT 1";
    const times = [(await sql.get<{ at: number }>(query, name, modeOfKey(key)))?.at, await this.#eventsDueAt(key)];
    return times.filter((time) => time !== undefined).sort((a, b) => a - b)[0];
  }

  /** Does a part of what is due. The caller runs one of these at a time. */
  async work(): Promise<void> {
    const key = this.#options.key();
    if (!key) return;
    const book = this.#book;
    const api = new StripeApi(this.#options.origin, key);
    if (((await this.#eventsDueAt(key)) ?? Number.POSITIVE_INFINITY) <= clock.now()) await this.#readEvents(api, key);
    const due = await book.checkouts(
      book.sql,
      `check_at <= ? AND mode = ? ORDER BY check_at LIMIT ${AT_ONCE}`,
      clock.now(),
      modeOfKey(key),
    );
    const syncs = due.map(async (checkout) => this.#options.onSynced(checkout, await sync(api, book, checkout)));
    this.#batch = Promise.allSettled(syncs);
    await this.#batch;
    await Promise.all(syncs);
    if (due.length === AT_ONCE) await clock.wait(REST_MS);
  }

  /** An event of another app on the same account names nothing that is here. */
  async take({ about }: StripeEvent): Promise<void> {
    if (about.length === 0 || (await this.#hint(about))) return;
    // It may be about a payment that has been read, and is yet to be stored.
    await this.#batch;
    await this.#hint(about);
  }

  /** Makes the events due, and all that is unfinished or has failed. */
  async hurry(): Promise<void> {
    const { sql, name } = this.#book;
    await sql.transaction(async (transaction) => {
      const cursor = await storedCursor.get(transaction);
      if (cursor) await storedCursor.set(transaction, { ...cursor, askedAt: 0 });
      await transaction.run(
        `UPDATE app_checkouts SET check_at = ?, hints = hints + 1, failures = 0
         WHERE book = ? AND session_id IS NOT NULL AND (state IN ('open', 'processing') OR problem IS NOT NULL)`,
        ...[clock.now(), name],
      );
    });
  }

  #hint(ids: string[]): Promise<boolean> {
    const book = this.#book;
    const marks = marksFor(ids);
    return book.sql.transaction(async (transaction) => {
      const found = await transaction.all<{ id: string }>(
        `SELECT id FROM app_checkouts WHERE session_id IN (${marks})
         UNION SELECT id FROM app_checkouts WHERE subscription_id IN (${marks})
         UNION SELECT checkout FROM app_payments WHERE intent IN (${marks})`,
        ...[...ids, ...ids, ...ids],
      );
      if (found.length > 0)
        await transaction.run(`UPDATE app_payments SET is_stale = 1 WHERE intent IN (${marks})`, ...ids);
      for (const { id } of found) await book.hint(transaction, id);
      return found.length > 0;
    });
  }

  async #eventsDueAt(key: string): Promise<number | undefined> {
    const { sql, name } = this.#book;
    const paidAt = (await sql.get<{ at: number | null }>("SELECT max(at) AS at FROM app_payments WHERE book = ?", name))
      ?.at;
    if (!paidAt || clock.now() - paidAt > WATCHED_MS) return undefined;
    const cursor = await storedCursor.get(sql);
    if (cursor?.keyHash !== sha256Hex(key)) return 0;
    const { least, most, withWebhook } = EVENTS_WAIT_MS;
    return (
      cursor.askedAt +
      (this.#options.hasWebhook() ? withWebhook : Math.round(between(least, (cursor.askedAt - paidAt) / 10, most)))
    );
  }

  /** One request finds every refund and renewal. Where events may have been missed, all is read again. */
  async #readEvents(api: StripeApi, key: string): Promise<void> {
    const { sql, name } = this.#book;
    const [cursor, now, keyHash] = [await storedCursor.get(sql), clock.now(), sha256Hex(key)];
    const isContinued = cursor?.keyHash === keyHash && now - cursor.readTo < EVENTS_KEPT_MS;
    const listed = isContinued ? await listEvents(api, cursor.readTo - OVERLAP_MS).catch(stripeErrorOf) : undefined;
    if (cursor && listed instanceof Error) return storedCursor.set(sql, { ...cursor, askedAt: now });
    const { items = [], isWhole = false } = listed instanceof Error ? {} : (listed ?? {});
    for (const event of items) if (!this.#seenEvents.has(event.id)) await this.take(event);
    this.#seenEvents = new Set(items.map(({ id }) => id));
    await sql.transaction(async (transaction) => {
      await storedCursor.set(transaction, { format: 1, keyHash, readTo: now, askedAt: now });
      if (isWhole) return;
      await transaction.run("UPDATE app_payments SET is_stale = 1 WHERE book = ? AND at > ?", name, now - WATCHED_MS);
      await transaction.run(
        `UPDATE app_checkouts SET check_at = ?, hints = hints + 1
         WHERE id IN (SELECT checkout FROM app_payments WHERE book = ? AND at > ?)`,
        ...[now, name, now - WATCHED_MS],
      );
    });
  }
}

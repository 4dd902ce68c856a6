import { Pace } from "../lib/pace.ts";
import type { Row } from "../protocol/database.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { Aside } from "./aside.ts";
import { MS_PER } from "./batches.ts";
import { Changes } from "./changes.ts";
import type { Found, Store } from "./store.ts";
import { sweepSpace } from "./sweep.ts";
import type { Index, StoredFields, StoredRow, Table } from "./table.ts";
import { alreadyTaken, holdersOf, prefixIn } from "./unique.ts";
import type { Source } from "./view.ts";

/** Past this, a call's further writes wait in a space of their own, and not in memory. */
const MAX_HELD_BYTES = 8_000_000;

interface Rows {
  old: Found | undefined;
  next: StoredRow | undefined;
}

interface Held {
  table: Table;
  id: string;
  /** Without them, the old row is the one that is stored, and the next is in the overflow. */
  rows?: Rows;
  /** Of each, as JSON. */
  oldBytes: number;
  nextBytes: number;
}

interface Open {
  transaction: SqlExecutor;
  changes: Changes;
  /** Resolving it commits, and rejecting it rolls back. */
  end: PromiseWithResolvers<void>;
  ended: Promise<void>;
}

const growthOf = ({ oldBytes, nextBytes }: Held) => nextBytes - oldBytes;

/**
 * One call's writes. An open SQL transaction shuts out every request to its object, so they are held here until the call
 * has ended, however long it waits for `fetch`. Only the store's turn keeps other writers out meanwhile. A transaction also
 * shuts out the timers and fetches that began before it, so one that opened during the call could wait for good.
 */
export class Writer implements Source {
  readonly seen = "after";
  /** Those that are held. */
  changes = new Changes();
  readonly #store: Store;
  readonly #held = new Map<string, Held>();
  readonly #pace = new Pace();
  #overflow: Store | undefined;
  #heldBytes = 0;
  #growth = 0;
  #isChecked = true;
  #open: Open | undefined;

  private constructor(store: Store) {
    this.#store = store;
  }

  /** Commits all that `work` wrote, or if it throws, nothing. The caller has the store's turn. */
  static async run<T>(store: Store, work: (writer: Writer) => Promise<T>): Promise<{ value: T; changes?: Changes }> {
    const writer = new Writer(store);
    try {
      const value = await work(writer);
      if (writer.#held.size > 0) await writer.save();
      writer.#open?.end.resolve();
      return { value, changes: writer.#open?.changes };
    } catch (error) {
      writer.#open?.end.reject(error);
      throw error;
    } finally {
      try {
        await writer.#open?.ended;
      } finally {
        if (writer.#overflow) await sweepSpace(store.sql, writer.#overflow.space);
      }
    }
  }

  get sql(): SqlExecutor {
    return this.#open?.transaction ?? this.#store.sql;
  }

  insert(table: Table, row: StoredRow): Promise<void> {
    return this.#hold(unchanged(table, row.id, undefined), row);
  }

  /** Gives the row as it is now, if there is one. */
  async update(table: Table, id: string, patch: StoredFields): Promise<StoredRow | undefined> {
    const held = await this.#find(table, id);
    const row = held.rows.next && { ...held.rows.next, ...patch, updatedAt: this.#store.nextTime() };
    if (row) await this.#hold(held, row);
    return row;
  }

  /** Says whether there was such a row. */
  async delete(table: Table, id: string): Promise<boolean> {
    const held = await this.#find(table, id);
    if (held.rows.next) await this.#hold(held, undefined);
    return held.rows.next !== undefined;
  }

  async uncut(table: Table, id: string): Promise<Row | undefined> {
    const { next } = (await this.#find(table, id)).rows;
    return next && table.present(next);
  }

  /** Throws if storing what is held would leave two rows alike in a unique index. Until then a swap may pass through that. */
  async checkUnique(): Promise<void> {
    if (this.#isChecked) return;
    for await (const { index } of this.clashes()) throw alreadyTaken(index);
    this.#isChecked = true;
  }

  /** Each held row that a unique index would refuse, with the row that has its values. */
  async *clashes(): AsyncGenerator<{ index: Index; id: string; otherId: string }> {
    const taken = new Map<string, string>();
    for (const { table, id } of this.#held.values()) {
      const { before, after } = this.changes.get(table.name, id) ?? {};
      for (const index of table.uniques) {
        const prefix = after && prefixIn(index, after);
        if (!prefix) continue;
        const name = `${table.name}/${index.name}/${prefix.toString("hex")}`;
        const otherId = taken.get(name);
        if (otherId === undefined) taken.set(name, id);
        else yield { index, id, otherId };
        if (otherId !== undefined || (before && prefixIn(index, before)?.equals(prefix))) continue;
        // A holder that this call has written is among the held rows, where its turn tells.
        const [holder] = await holdersOf(this.sql, this.#store.numOf(index), prefix, 1);
        if (holder !== undefined && !this.changes.get(table.name, holder)) yield { index, id, otherId: holder };
        await this.#pace.spend(MS_PER.readRow);
      }
    }
  }

  /** Once the handler has ended: stores what is held. What else goes into the transaction commits with it. */
  async save(): Promise<Pick<Open, "transaction" | "changes">> {
    await this.checkUnique();
    this.#open ??= await this.#begin();
    const { transaction, changes } = this.#open;
    // What frees room goes first, since a full database takes a row only in place of another.
    const all = [...this.#held.values()].sort((a, b) => Math.sign(growthOf(a)) - Math.sign(growthOf(b)));
    this.#held.clear();
    this.changes = new Changes();
    for (const held of all) {
      const { old, next } = held.rows ?? (await this.#readBack(held));
      if (old ?? next) await this.#pace.spend(await this.#store.write(transaction, changes, held.table, old, next));
    }
    return this.#open;
  }

  async #find(table: Table, id: string): Promise<Required<Held>> {
    const held = this.#held.get(`${table.name}/${id}`);
    if (!held) return unchanged(table, id, await this.#store.find(this.sql, table, id));
    return { ...held, rows: held.rows ?? (await this.#readBack(held)) };
  }

  async #readBack({ table, id }: Held): Promise<Rows> {
    const next = await this.#overflow?.find(this.sql, table, id);
    return { old: await this.#store.find(this.sql, table, id), next: next?.stored };
  }

  async #hold(was: Required<Held>, next: StoredRow | undefined): Promise<void> {
    const { table, id } = was;
    const { old } = was.rows;
    // Now, so that a handler does nothing more after a write that must fail.
    const nextBytes = next ? this.#store.checkRow(table, next) : 0;
    this.#growth += nextBytes - was.nextBytes;
    if (nextBytes > was.nextBytes) await this.#store.checkRoom(this.sql, this.#growth);
    this.#heldBytes += was.nextBytes + nextBytes;
    const fits = this.#heldBytes <= MAX_HELD_BYTES;
    if (!fits) await this.#putInOverflow(was, next);
    if (table.uniques.length > 0) this.#isChecked = false;
    this.#held.set(`${table.name}/${id}`, { ...was, rows: fits ? { old, next } : undefined, nextBytes });
    const [before, after] = [old?.stored, next].map((row) => row && table.present(row));
    this.changes.add({ table: table.name, id, before, after });
  }

  async #putInOverflow({ table, id, oldBytes }: Held, next: StoredRow | undefined): Promise<void> {
    const { sql } = this.#store;
    // As any unfinished space, it is discarded after a crash.
    this.#overflow ??= (await Aside.open(sql, { schema: {} })).store;
    const earlier = await this.#overflow.find(sql, table, id);
    const ms = (earlier ?? next) ? await this.#overflow.put(sql, table.name, earlier, next) : 0;
    await this.#pace.spend(ms + oldBytes * MS_PER.byte);
  }

  async #begin(): Promise<Open> {
    const begun = Promise.withResolvers<Pick<Open, "transaction" | "changes">>();
    const end = Promise.withResolvers<void>();
    const ended = this.#store.transact((transaction, changes) => {
      begun.resolve({ transaction, changes });
      return end.promise;
    });
    ended.catch(begun.reject);
    return { ...(await begun.promise), end, ended };
  }
}

function unchanged(table: Table, id: string, old: Found | undefined): Required<Held> {
  const bytes = old ? Buffer.byteLength(JSON.stringify(old.stored)) : 0;
  return { table, id, rows: { old, next: old?.stored }, oldBytes: bytes, nextBytes: bytes };
}

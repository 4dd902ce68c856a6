import { Pace } from "../lib/pace.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { Changes } from "./changes.ts";
import type { Found, Store } from "./store.ts";
import type { StoredFields, StoredRow, Table } from "./table.ts";
import type { Source } from "./view.ts";

/** Past this, a call's writes go into its SQL transaction, and the app's other requests wait for the call to end. */
const MAX_HELD_BYTES = 8_000_000;

interface Held {
  table: Table;
  old: Found | undefined;
  next: StoredRow | undefined;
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
 * has ended, however long it waits for `fetch`. Only the store's turn keeps other writers out meanwhile.
 */
export class Writer implements Source {
  readonly seen = "after";
  /** Those that are held. */
  changes = new Changes();
  readonly #store: Store;
  readonly #held = new Map<string, Held>();
  #heldBytes = 0;
  #growth = 0;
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
      await writer.#open?.ended;
    }
  }

  get sql(): SqlExecutor {
    return this.#open?.transaction ?? this.#store.sql;
  }

  insert(table: Table, row: StoredRow): Promise<void> {
    return this.#hold(row.id, unchanged(table, undefined), row);
  }

  /** Gives the row as it is now, if there is one. */
  async update(table: Table, id: string, patch: StoredFields): Promise<StoredRow | undefined> {
    const held = await this.#find(table, id);
    const row = held.next && { ...held.next, ...patch, updatedAt: this.#store.nextTime() };
    if (row) await this.#hold(id, held, row);
    return row;
  }

  /** Says whether there was such a row. */
  async delete(table: Table, id: string): Promise<boolean> {
    const held = await this.#find(table, id);
    if (held.next) await this.#hold(id, held, undefined);
    return held.next !== undefined;
  }

  /** Stores what is held, in a transaction that stays open until the call ends. What else goes into it commits with it. */
  async save(): Promise<Pick<Open, "transaction" | "changes">> {
    this.#open ??= await this.#begin();
    const { transaction, changes } = this.#open;
    const pace = new Pace();
    // What frees room goes first, since a full database takes a row only in place of another.
    for (const { table, old, next } of [...this.#held.values()].sort(
      (a, b) => Math.sign(growthOf(a)) - Math.sign(growthOf(b)),
    )) {
      if (old ?? next) await pace.spend(await this.#store.write(transaction, changes, table, old, next));
    }
    this.#held.clear();
    this.changes = new Changes();
    this.#heldBytes = 0;
    this.#growth = 0;
    return this.#open;
  }

  async #find(table: Table, id: string): Promise<Held> {
    return this.#held.get(`${table.name}/${id}`) ?? unchanged(table, await this.#store.find(this.sql, table, id));
  }

  async #hold(id: string, was: Held, next: StoredRow | undefined): Promise<void> {
    const { table, old } = was;
    // Now, so that a handler does nothing more after a write that must fail.
    const nextBytes = next ? this.#store.checkRow(table, next) : 0;
    this.#growth += nextBytes - was.nextBytes;
    if (nextBytes > was.nextBytes) await this.#store.checkRoom(this.sql, this.#growth);
    this.#held.set(`${table.name}/${id}`, { ...was, next, nextBytes });
    const [before, after] = [old?.stored, next].map((row) => row && table.present(row));
    this.changes.add({ table: table.name, id, before, after });
    this.#heldBytes += was.nextBytes + nextBytes;
    if (this.#heldBytes > MAX_HELD_BYTES) await this.save();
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

function unchanged(table: Table, old: Found | undefined): Held {
  const bytes = old ? Buffer.byteLength(JSON.stringify(old.stored)) : 0;
  return { table, old, next: old?.stored, oldBytes: bytes, nextBytes: bytes };
}

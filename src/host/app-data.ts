import pLimit from "p-limit";
import { Aside, type AsidePlan } from "../database/aside.ts";
import { countOlderRows, discardAsides, discardedSpaces, keepSpace } from "../database/spaces.ts";
import { Store } from "../database/store.ts";
import { sweepIndexes, sweepSpace } from "../database/sweep.ts";
import { clock } from "../lib/clock.ts";
import { reportBug } from "../protocol/errors.ts";
import type { Sql, SqlExecutor } from "../storage/sql.ts";
import { storedValue } from "../storage/values.ts";
import { owedByNewRows, readLedger, writeLedger } from "./migrations/ledger.ts";
import { clearUploads } from "./uploads.ts";

/** The space that visitors use. An app that has never had another stores no name. */
const storedSpace = storedValue<string>("space");
const FIRST_SPACE = "app";

/** How long a copy that a crash cut short waits for a second try. */
const UNFINISHED_KEPT_MS = 24 * 60 * 60 * 1000;

/** An app's spaces: the live one, those that are being filled beside it, and those that wait for the sweep. */
export class AppData {
  readonly store: Store;
  /** Changes with every write to the live rows or uploads. */
  version = 0;
  /** Each is told of those, and of a switch to other rows. */
  readonly observers = new Set<() => void>();
  readonly #jobs = pLimit(1);
  readonly #sweeps = pLimit(1);
  readonly #holds = new Set<{ space: string }>();
  readonly #sources = new Map<Aside, () => void>();
  readonly #background = new Set<Promise<void>>();
  #isClosed = false;

  private constructor(store: Store) {
    this.store = store;
    store.observers.add(() => this.#noteChange());
  }

  #noteChange(): void {
    this.version++;
    for (const observer of this.observers) observer();
  }

  static async open(sql: Sql, maxBytes: number): Promise<AppData> {
    const unwanted = "recipe IS NULL OR begun_at < ?";
    await sql.transaction((transaction) => discardAsides(transaction, unwanted, clock.now() - UNFINISHED_KEPT_MS));
    const store = await Store.open(sql, (await storedSpace.get(sql)) ?? FIRST_SPACE, maxBytes);
    store.owedByNewRows = owedByNewRows(await readLedger(sql, store.space));
    return new AppData(store);
  }

  /** Takes up what a crash has left, and gives an app from an earlier release its counts and indexes of users. */
  resume(): void {
    this.inBackground(async () => {
      await this.store.buildIndexes();
      await countOlderRows(this.store.sql);
      await this.sweep();
    });
  }

  /** For work that changes the schema, the live space or the backups. Visitors do not wait for it. */
  async alone<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await this.#jobs(work);
    } finally {
      this.inBackground(() => this.sweep());
    }
  }

  /** In a turn, as rows are, so that a switch loses none. */
  changeUploads<T>(work: (transaction: SqlExecutor, space: string) => Promise<T>): Promise<T> {
    const { store } = this;
    return store.turn(() =>
      store.sql.transaction((transaction) => {
        this.#noteChange();
        return work(transaction, store.space);
      }),
    );
  }

  /** Keeps the sweep off a space that is being read, even if it is discarded meanwhile. */
  hold(space: string): { space: string; release(): void } {
    const hold = { space };
    this.#holds.add(hold);
    const release = () => {
      this.#holds.delete(hold);
      this.inBackground(() => this.sweep());
    };
    return { space, release };
  }

  /** It has the app's limit, and no uploads. `putAway` must follow. */
  async setAside(plan: AsidePlan): Promise<Aside> {
    const { sql, maxBytes } = this.store;
    const { release } = this.hold(plan.source ?? "");
    try {
      // A plain copy is of rows that the app holds already.
      const isPlain = plan.source !== undefined && !plan.convert;
      const aside = await Aside.open(sql, { ...plan, maxBytes: isPlain ? undefined : maxBytes });
      // Those of a copy that is taken up may be out of date.
      await clearUploads(sql, aside.store.space);
      this.#sources.set(aside, release);
      return aside;
    } catch (error) {
      release();
      throw error;
    }
  }

  /** Discards it, unless it has become the live space or a backup. */
  async putAway(aside: Aside): Promise<void> {
    await this.store.sql.transaction((transaction) => discardAsides(transaction, "space = ?", aside.store.space));
    this.#sources.get(aside)?.();
    this.#sources.delete(aside);
  }

  async withAside<T>(plan: AsidePlan, work: (aside: Aside) => Promise<T>): Promise<T> {
    const aside = await this.setAside(plan);
    try {
      return await work(aside);
    } finally {
      await this.putAway(aside);
    }
  }

  /** As `Store.become`. The caller keeps or discards the space that this leaves. */
  async switchTo(transaction: SqlExecutor, next: Store): Promise<void> {
    if (next.space !== this.store.space) {
      await keepSpace(transaction, next.space);
      await storedSpace.set(transaction, next.space);
      this.#noteChange();
    }
    await discardAsides(transaction, "recipe NOT NULL");
    await this.store.become(transaction, next);
  }

  /** Deletes all that has been discarded, but for what is held. */
  sweep(): Promise<void> {
    const { sql } = this.store;
    return this.#sweeps(async () => {
      for (const space of await discardedSpaces(sql)) {
        if ([...this.#holds].some((hold) => hold.space === space)) continue;
        await clearUploads(sql, space);
        await writeLedger(sql, space, []);
        await sweepSpace(sql, space);
      }
      await sweepIndexes(sql);
    });
  }

  /** For work that no request waits for, and that the next start takes up again if it fails. */
  inBackground(work: () => Promise<void>): void {
    if (this.#isClosed) return;
    const running = work()
      .catch((error) => void reportBug(error))
      .finally(() => this.#background.delete(running));
    this.#background.add(running);
  }

  /** Waits for the work in the background, and starts no more. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.#background);
  }
}

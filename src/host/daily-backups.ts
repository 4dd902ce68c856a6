import { clock } from "../lib/clock.ts";
import { randomId } from "../lib/digest.ts";
import { DAY_MS } from "../lib/durations.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { storedValue } from "../storage/values.ts";
import type { AppAlarm } from "./alarm.ts";
import type { AppData } from "./app-data.ts";
import { addBackup, deleteBackup, isSameAs, measure, storedBackups } from "./backups.ts";
import { copyUploads } from "./uploads.ts";

const HOUR_MS = 60 * 60 * 1000;
/** The object may be stopped during a copy, which then goes on at this ring. */
const WHILE_COPYING_MS = 60_000;

const MAX_KEPT = 7;
/** Together they hold this many times what the app's rows may. The newest always stays. */
const MAX_TIMES_DATA = 2;

/** A day after the first change that no daily backup has, or `null` when there is none. */
const storedDueAt = storedValue<number | null>("daily_backup_at");

/** Backs a live app up a day after its data changes. While nothing changes, it sets no alarm. */
export class DailyBackups {
  readonly #data: AppData;
  readonly #alarm: AppAlarm;
  #dueAt: number | null = null;
  #isRunning = false;

  private constructor(data: AppData, alarm: AppAlarm) {
    this.#data = data;
    this.#alarm = alarm;
  }

  static async start(data: AppData, alarm: AppAlarm): Promise<void> {
    const daily = new DailyBackups(data, alarm);
    const dueAt = await storedDueAt.get(data.store.sql);
    daily.#dueAt = dueAt ?? null;
    data.observers.add(() => daily.#noteChange());
    alarm.tasks.add(() => daily.#ring());
    // An alarm can be lost, as when its rings keep failing, and no later change would set another.
    if (dueAt) await alarm.ringBy(dueAt);
    // An app from before there were daily backups has data that none holds.
    if (dueAt === undefined && (await measure(data.store)).bytes > 0) daily.#noteChange();
  }

  #noteChange(): void {
    if (this.#dueAt === null) this.#data.inBackground(() => this.#putOff(DAY_MS));
  }

  #putOff(ms: number): Promise<void> {
    const dueAt = clock.now() + ms;
    this.#dueAt = dueAt;
    return this.#data.store.sql.transaction(async (transaction) => {
      await storedDueAt.set(transaction, dueAt);
      await this.#alarm.ringBy(dueAt, transaction);
    });
  }

  async #ring(): Promise<void> {
    if (this.#dueAt === null) return;
    if (clock.now() < this.#dueAt) return this.#alarm.ringBy(this.#dueAt);
    await this.#alarm.ringBy(clock.now() + WHILE_COPYING_MS);
    if (this.#isRunning) return;
    this.#isRunning = true;
    this.#data.inBackground(async () => {
      try {
        await this.#data.alone(() => this.#backUp());
      } catch (error) {
        await this.#putOff(HOUR_MS);
        throw error;
      } finally {
        this.#isRunning = false;
      }
    });
  }

  /** Call it in the store's turn, so that the next change is noted anew. */
  async #finish(transaction: SqlExecutor): Promise<void> {
    await storedDueAt.set(transaction, null);
    this.#dueAt = null;
  }

  /** Writes may have been rolled back, or have cancelled out. An empty backup would only push out one that is not. */
  async #isNeedless(): Promise<boolean> {
    const { store, version } = this.#data;
    const [newest] = await storedBackups(store.sql, "daily");
    const size = await measure(store);
    if (size.rows + size.uploads > 0 && !(newest && (await isSameAs(newest, store, size)))) return false;
    return store.turn(async () => {
      if (this.#data.version !== version) return false;
      await this.#finish(store.sql);
      return true;
    });
  }

  async #backUp(): Promise<void> {
    if (await this.#isNeedless()) return;
    const { store } = this.#data;
    const { sql, space, schema, maxBytes = Number.POSITIVE_INFINITY } = store;
    await this.#data.withAside({ name: "backup", source: space, schema }, async (copy) => {
      await copy.catchUp();
      await store.turn(async () => {
        await copy.catchUp();
        await copyUploads(sql, space, copy.store.space);
        const size = await measure(store);
        await sql.transaction(async (transaction) => {
          let { bytes } = size;
          for (const [index, older] of (await storedBackups(transaction, "daily")).entries()) {
            bytes += older.bytes;
            if (index + 1 >= MAX_KEPT || bytes > maxBytes * MAX_TIMES_DATA) await deleteBackup(transaction, older);
          }
          const made = {
            ...size,
            kind: "daily",
            reason: "Daily",
            content: randomId(8),
            space: copy.store.space,
          } as const;
          await addBackup(transaction, store, made);
          await this.#finish(transaction);
        });
      });
    });
  }
}

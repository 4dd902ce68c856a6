import { randomId, sha256Hex } from "../lib/digest.ts";
import type { SchemaSpec } from "../protocol/manifest.ts";
import { type Sql, within } from "../storage/sql.ts";
import { BATCH_BYTES, batchesIn, IN_BATCH, MS_PER, rowsIn, writeInBatches } from "./batches.ts";
import { discardAsides, rowsByTable, setAside } from "./spaces.ts";
import { Store } from "./store.ts";
import type { StoredRow } from "./table.ts";

const STALE_AT_ONCE = 100;
/** It ends after a round with fewer, or a steady writer would keep it going for good. */
const FEW_STALE = 20;

export interface AsidePlan {
  schema: SchemaSpec;
  maxBytes?: number;
  /** The space to copy. Without one, the caller writes the rows. */
  source?: string;
  /**
   * Gives some rows of the source as the copy holds them. It runs outside any transaction, and again for a row that changes.
   * Without it, the copy has the very same rows and no indexes, as a backup does.
   */
  convert?(table: string, rows: StoredRow[], isAgain: boolean): StoredRow[] | Promise<StoredRow[]>;
  /** With a name, a copy that a crash cut short is taken up by the next of the same name, source and schema. */
  name?: string;
}

/**
 * A space that is filled beside the live one, which can then `become` it. A copy follows its source: SQLite's triggers
 * note each row that is written there, and `catchUp` copies those again.
 */
export class Aside {
  readonly store: Store;
  readonly plan: AsidePlan;
  #isWalked = false;

  private constructor(store: Store, plan: AsidePlan) {
    this.store = store;
    this.plan = plan;
  }

  /** Only one copy with a name is kept at a time. */
  static async open(sql: Sql, plan: AsidePlan): Promise<Aside> {
    const { schema, maxBytes, source, convert, name } = plan;
    const recipe = name && sha256Hex(JSON.stringify([name, source, schema]));
    const space = await sql.transaction(async (transaction) => {
      if (recipe) {
        await discardAsides(transaction, "recipe != ?", recipe);
        const begun = await transaction.get<{ space: string }>("SELECT space FROM app_asides WHERE recipe = ?", recipe);
        if (begun) return begun.space;
      }
      const store = await Store.open(within(transaction), randomId(6));
      await setAside(transaction, store.space, source, recipe);
      if (convert || source === undefined) await store.applySchema(schema);
      else
        await transaction.run("UPDATE app_spaces SET schema = ? WHERE space = ?", JSON.stringify(schema), store.space);
      return store.space;
    });
    return new Aside(await Store.open(sql, space, maxBytes), plan);
  }

  /** Copies what it lacks. Call it once while writes go on, and then in the source's turn, which leaves the two equal. */
  async catchUp(): Promise<void> {
    const { source } = this.plan;
    if (source === undefined) return;
    if (!this.#isWalked)
      for (const table of (await rowsByTable(this.store.sql, source)).keys()) await this.#walk(source, table);
    this.#isWalked = true;
    while (await this.#copyStale(source));
  }

  /** For a copy that stays aside, and is to show one moment. */
  stopFollowing(): Promise<void> {
    return this.store.sql.run("UPDATE app_asides SET source = NULL, recipe = NULL WHERE space = ?", this.store.space);
  }

  async #walk(source: string, table: string): Promise<void> {
    const { sql, space } = this.store;
    const { convert } = this.plan;
    const query = "SELECT max(id) AS id FROM app_rows WHERE space = ? AND tbl = ?";
    const after = (await sql.get<{ id: string | null }>(query, space, table))?.id ?? "";
    if (!convert) {
      const copy = `INSERT INTO app_rows (space, tbl, id, json) SELECT ?, tbl, id, json FROM app_rows WHERE ${IN_BATCH}`;
      for await (const { bounds } of batchesIn(sql, source, table, { after, msPerRow: MS_PER.writtenRow / 2 }))
        await sql.run(copy, space, ...bounds);
      return;
    }
    for await (const rows of rowsIn(sql, source, table, after)) {
      const converted = await convert(table, rows, false);
      await writeInBatches(sql, converted, (transaction, row) => this.store.put(transaction, table, undefined, row));
    }
  }

  /** Says whether to go on. A row that is written again meanwhile gets a new number, and so stays stale. */
  async #copyStale(source: string): Promise<boolean> {
    const { store } = this;
    const { convert = (_, rows) => rows } = this.plan;
    const stale = await store.sql.all<{ num: number; tbl: string; id: string }>(
      `SELECT num, tbl, id FROM app_stale WHERE space = ? LIMIT ${STALE_AT_ONCE}`,
      store.space,
    );
    const batch: ((typeof stale)[number] & { row?: StoredRow })[] = [];
    let bytes = 0;
    for (const noted of stale) {
      if (bytes >= BATCH_BYTES) break;
      const query = "SELECT json FROM app_rows WHERE space = ? AND tbl = ? AND id = ?";
      const found = await store.sql.get<{ json: string }>(query, source, noted.tbl, noted.id);
      bytes += found?.json.length ?? 0;
      batch.push({ ...noted, row: found && JSON.parse(found.json) });
    }
    for (const [name, own] of Map.groupBy(batch, ({ tbl }) => tbl)) {
      const rows = own.flatMap(({ row }) => row ?? []);
      const converted = new Map((await convert(name, rows, true)).map((row) => [row.id, row]));
      await writeInBatches(store.sql, own, async (transaction, { num, id }) => {
        await transaction.run("DELETE FROM app_stale WHERE num = ?", num);
        return store.put(transaction, name, await store.find(transaction, { name }, id), converted.get(id));
      });
    }
    return stale.length >= FEW_STALE || batch.length < stale.length;
  }
}

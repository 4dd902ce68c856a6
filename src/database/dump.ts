import { Pace } from "../lib/pace.ts";
import type { ChunkTree } from "../protocol/versions.ts";
import { Chunker, treeOver } from "../storage/chunked.ts";
import { batchesIn, IN_BATCH, MS_PER, writeInBatches } from "./batches.ts";
import { bytesOfRows, rowsByTable } from "./spaces.ts";
import type { Store } from "./store.ts";
import type { StoredRow } from "./table.ts";

type Rows = [table: string, row: StoredRow][];

/** Comes before the rows of an app that has migrations. */
interface Head<Ran> {
  format: 3;
  migrations: Ran[];
}

/** Some of a dump's rows. In format 1, a dump was one chunk with all of them. */
type Chunk<Ran> = Rows | { format: 1; rows: Rows } | Head<Ran>;

/** Brings a dump's rows, which have had these migrations, to the shape of the store that takes them. */
export type Converter<Ran> = (migrations: Ran[]) => (table: string, rows: StoredRow[]) => Promise<StoredRow[]>;

/** A store's last dump, until its next write. */
const lastDumps = new WeakMap<Store, { space: string; root: string }>();

function remember(store: Store, space: string, root: string): void {
  function forget(): void {
    lastDumps.delete(store);
    store.observers.delete(forget);
  }
  if (!lastDumps.has(store)) store.observers.add(forget);
  lastDumps.set(store, { space, root });
}

/**
 * Every row, even those of tables that the schema has dropped, or `null` when they hold more than `maxBytes`. If they are
 * known to be those of the dump whose root is `known`, none is read, and no blob is given.
 */
export function dumpRows<Ran>(
  store: Store,
  readMigrations: () => Promise<Ran[]>,
  maxBytes: number,
  known?: string,
): Promise<ChunkTree | null> {
  // In a turn, so that it shows one moment.
  return store.turn(async () => {
    const { sql, space } = store;
    if ((await bytesOfRows(sql, space)) > maxBytes) return null;
    const last = lastDumps.get(store);
    if (last?.space === space && last.root === known) return { root: known, blobs: new Map() };
    const chunker = new Chunker();
    const query = `SELECT id, json FROM app_rows WHERE ${IN_BATCH} ORDER BY id`;
    for (const table of (await rowsByTable(sql, space)).keys()) {
      for await (const { bounds } of batchesIn(sql, space, table))
        for (const { id, json } of await sql.all<{ id: string; json: string }>(query, ...bounds))
          chunker.add(id, `[${JSON.stringify(table)},${json}]`);
    }
    const head: Head<Ran> = { format: 3, migrations: await readMigrations() };
    const start = head.migrations.length > 0 ? [Buffer.from(JSON.stringify(head))] : [];
    const dump = await treeOver([...start, ...chunker.end()]);
    remember(store, space, dump.root);
    return dump;
  });
}

/** So many rows are parsed before they are written. */
const PARSED_ROWS = 1000;

/** Gives an empty store the rows of a dump's chunks. */
export async function loadRows<Ran>(store: Store, chunks: Uint8Array[], converter: Converter<Ran>): Promise<void> {
  let rows: Rows = [];
  let convert = converter([]);
  for (const [place, bytes] of chunks.entries()) {
    const chunk: Chunk<Ran> = JSON.parse(new TextDecoder().decode(bytes));
    if ("migrations" in chunk) convert = converter(chunk.migrations);
    else rows = rows.concat(Array.isArray(chunk) ? chunk : chunk.rows);
    await new Pace().spend(bytes.length * MS_PER.byte);
    if (rows.length < PARSED_ROWS && place < chunks.length - 1) continue;
    for (const [table, own] of Map.groupBy(rows, ([table]) => table)) {
      const converted = await convert(
        table,
        own.map(([, row]) => row),
      );
      await writeInBatches(store.sql, converted, (transaction, row) => store.put(transaction, table, undefined, row));
    }
    rows = [];
  }
}

import { Pace } from "../lib/pace.ts";
import { batchesIn, MS_PER, readBatch, writeInBatches } from "./batches.ts";
import { bytesOfRows, rowsByTable } from "./spaces.ts";
import type { Store } from "./store.ts";
import type { StoredRow } from "./table.ts";

interface Dump {
  format: 1;
  rows: [table: string, row: StoredRow][];
}

/** Every row, even those of tables that the schema has dropped, or `null` when they hold more than `maxBytes`. */
export function dumpRows(store: Store, maxBytes: number): Promise<Uint8Array | null> {
  // In a turn, so that it shows one moment.
  return store.turn(async () => {
    const { sql, space } = store;
    if ((await bytesOfRows(sql, space)) > maxBytes) return null;
    const rows: string[] = [];
    for (const table of (await rowsByTable(sql, space)).keys()) {
      for await (const batch of batchesIn(sql, space, table))
        for (const { json } of await readBatch(sql, batch)) rows.push(`[${JSON.stringify(table)},${json}]`);
    }
    return new TextEncoder().encode(`{"format":1,"rows":[${rows.join()}]}`);
  });
}

/** Gives an empty store the rows of a dump. */
export async function loadRows(store: Store, bytes: Uint8Array): Promise<void> {
  const { rows }: Dump = JSON.parse(new TextDecoder().decode(bytes));
  await new Pace().spend(bytes.length * MS_PER.byte);
  await writeInBatches(store.sql, rows, (transaction, [table, row]) => store.put(transaction, table, undefined, row));
}

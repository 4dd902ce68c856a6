import { rowsIn } from "../database/batches.ts";
import { OWED, owedBy, withOwed } from "../database/owed.ts";
import { rowsByTable } from "../database/spaces.ts";
import { Store } from "../database/store.ts";
import type { StoredRow, Table } from "../database/table.ts";
import { holdMemory } from "../lib/memory.ts";
import { Pace } from "../lib/pace.ts";
import type { ExportFormat } from "../protocol/hosting.ts";
import type { ExportedMigration } from "../protocol/migrations.ts";
import { readBlob } from "../storage/blobs.ts";
import type { Sql } from "../storage/sql.ts";
import type { AppData } from "./app-data.ts";
import { readBackup } from "./backups.ts";
import { copyLedger, readLedger } from "./migrations/ledger.ts";
import { copyUploads, uploadsIn } from "./uploads.ts";

/** A multiple of three, so that the pieces of base64 join. */
const ENCODED_AT_ONCE = 3 * 64 * 1024;
const MS_PER_CHARACTER = 5e-5;

/** In a row, what is stored and the app does not see. No field's name starts with $. */
export const HIDDEN_VALUES = "$hidden";

/** Without `isWhole`, the only hidden value is the `null` of a cleared field whose default would otherwise come back. */
function exported(table: Table, stored: StoredRow, isWhole: boolean): object {
  const row = withOwed(table.present(stored) as StoredRow, owedBy(stored));
  const masksDefault = (name: string) => !Object.hasOwn(row, name) && table.field(name)?.defaultValue !== undefined;
  const hidden = Object.entries(stored).filter(
    ([name, value]) => name !== OWED && row[name] !== value && (isWhole || masksDefault(name)),
  );
  return hidden.length > 0 ? { ...row, [HIDDEN_VALUES]: Object.fromEntries(hidden) } : row;
}

async function* tablesOf({ sql, space }: Store, names: string[], show: (name: string, stored: StoredRow) => object) {
  yield "{";
  for (const [index, name] of names.entries()) {
    yield `${index > 0 ? "," : ""}\n${JSON.stringify(name)}:[`;
    let comma = "";
    for await (const rows of rowsIn(sql, space, name)) {
      yield comma + rows.map((stored) => `\n${JSON.stringify(show(name, stored))}`).join();
      comma = ",";
    }
    yield "\n]";
  }
  yield "}";
}

async function* base64Of(sql: Sql, { hash, size }: { hash: string; size: number }) {
  const lease = holdMemory(2 * size);
  try {
    const bytes = Buffer.from((await readBlob(sql, hash)).buffer);
    for (let start = 0; start < size; start += ENCODED_AT_ONCE)
      yield bytes.toString("base64", start, start + ENCODED_AT_ONCE);
  } finally {
    lease.release();
  }
}

async function* uploadsOf({ sql, space }: Store) {
  yield "[";
  let comma = "";
  for await (const uploads of uploadsIn(sql, space)) {
    for (const { key, type, uploader, ...blob } of uploads) {
      yield `${comma}\n${JSON.stringify({ key, type, uploader }).slice(0, -1)},"base64":"`;
      yield* base64Of(sql, blob);
      yield '"}';
      comma = ",";
    }
  }
  yield "\n]";
}

/** For a store that nothing writes to. */
async function* piecesOf(store: Store, format: ExportFormat): AsyncGenerator<string> {
  const declared = Object.keys(store.schema);
  const ledger = await readLedger(store.sql, store.space);
  const migrations = ledger.map(
    ({ name, table, hash, isOwed }): ExportedMigration => ({ name, table, hash, isOwed: isOwed || undefined }),
  );
  // A release from before a migration hides what that has set, and the file says that its rows have had it.
  const isWhole = (name: string) => format === 2 || ledger.some((ran) => ran.marksNewRows && ran.table === name);
  yield `{"format":${format},${ledger.length > 0 ? `"migrations":${JSON.stringify(migrations)},` : ""}"tables":`;
  yield* tablesOf(store, declared, (name, stored) => exported(store.table(name), stored, isWhole(name)));
  if (format === 2) {
    const hidden = [...(await rowsByTable(store.sql, store.space)).keys()].filter((name) => !declared.includes(name));
    yield ',\n"hiddenTables":';
    yield* tablesOf(store, hidden, (_, stored) => stored);
    yield ',\n"uploads":';
    yield* uploadsOf(store);
  }
  yield "}\n";
}

async function* piecesOfBackup(data: AppData, id: number, format: ExportFormat): AsyncGenerator<string> {
  const { sql } = data.store;
  const { space, release } = await sql.transaction(async (transaction) =>
    data.hold((await readBackup(transaction, id)).space),
  );
  try {
    yield* piecesOf(await Store.open(sql, space), format);
  } finally {
    release();
  }
}

/** From a copy, so that the file shows one moment however slowly it is read. */
async function* piecesOfApp(data: AppData, format: ExportFormat): AsyncGenerator<string> {
  const { sql, space, schema } = data.store;
  const aside = await data.setAside({ source: space, schema });
  try {
    await aside.catchUp();
    const copy = await data.store.turn(async () => {
      await aside.catchUp();
      if (format === 2) await copyUploads(sql, space, aside.store.space);
      await copyLedger(sql, space, aside.store.space);
      await aside.stopFollowing();
      // A deploy may have changed it meanwhile.
      return aside.store.under((await Store.open(sql, space)).schema);
    });
    yield* piecesOf(copy, format);
  } finally {
    await data.putAway(aside);
  }
}

/** An app's data as JSON, or a backup's. Format 1 has the rows as the app saw them, and format 2 all else as well. */
export function exportData(data: AppData, format: ExportFormat, backup?: number): ReadableStream<Uint8Array> {
  const pieces = backup === undefined ? piecesOfApp(data, format) : piecesOfBackup(data, backup, format);
  const pace = new Pace();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await pieces.next();
      if (done) return controller.close();
      controller.enqueue(new TextEncoder().encode(value));
      await pace.spend(value.length * MS_PER_CHARACTER);
    },
    cancel: async () => void (await pieces.return(undefined)),
  });
}

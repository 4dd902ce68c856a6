// One table to and from a CSV file.
import { readCsv } from "../csv/read.ts";
import { csvHeader, csvLine } from "../csv/write.ts";
import type { Table } from "../database/table.ts";
import { Writer } from "../database/writer.ts";
import { clock } from "../lib/clock.ts";
import { sha256Hex } from "../lib/digest.ts";
import { holdMemory, MIB, withMemory } from "../lib/memory.ts";
import { Pace } from "../lib/pace.ts";
import { counted } from "../lib/words.ts";
import { allColumnsOf } from "../protocol/columns.ts";
import type { CsvChoices, CsvExportQuery, CsvImported, CsvImportQuery, CsvPreview } from "../protocol/csv.ts";
import { ApiError } from "../protocol/errors.ts";
import { rowsWithIds, selectedRows } from "../runtime/browse.ts";
import { notesOnReferences, refuseProblems, writeCsv } from "../runtime/csv-import.ts";
import { fieldsOf } from "../runtime/inspect.ts";
import { selectorOf } from "../runtime/selection.ts";
import type { HostedApp } from "./hosted-app.ts";
import { Receipts } from "./receipts.ts";
import { sortedIds } from "./sorted-ids.ts";
import { DATA_TAB, writeOnce } from "./table-writes.ts";

const MS_PER = { cell: 0.003, character: 5e-5 };
/** A run of keys, and a batch of rows. */
const EXPORT_BYTES = 8 * MIB;

async function* piecesOf({ store, data }: HostedApp, table: Table, query: CsvExportQuery): AsyncGenerator<string> {
  const columns = allColumnsOf(fieldsOf(table));
  const separator = query.separator === "semicolon" ? ";" : ",";
  const pace = new Pace();
  // So that it goes on with the same rows if a restore or a migration replaces them.
  const { space, release } = data.hold(store.space);
  const source = { sql: store.sql, space };
  const lease = holdMemory(EXPORT_BYTES);
  try {
    yield csvHeader(columns, separator);
    for await (const ids of sortedIds(data, selectedRows(source, table, query))) {
      for await (const rows of rowsWithIds(source, table, ids)) {
        const lines = rows.map((row) => csvLine(columns, row, separator)).join("");
        lease.resize(EXPORT_BYTES);
        yield lines;
        await pace.spend(rows.length * columns.length * MS_PER.cell + lines.length * MS_PER.character);
      }
    }
  } finally {
    lease.release();
    release();
  }
}

export function exportCsv(app: HostedApp, name: string, query: CsvExportQuery): ReadableStream<Uint8Array> {
  const table = app.store.table(name);
  // Now, since a stream can no longer refuse.
  selectorOf(fieldsOf(table), query);
  const pieces = piecesOf(app, table, query);
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await pieces.next();
      if (done) controller.close();
      else controller.enqueue(new TextEncoder().encode(value));
    },
    cancel: async () => void (await pieces.return(undefined)),
  });
}

/** The file, its cells, and its rows as a writer holds them. */
const memoryFor = (bytes: Uint8Array) => Math.min(2 * MIB + 30 * bytes.length, 40 * MIB);

const receiptOfFile = (table: string, digest: string) => new Receipts().of(DATA_TAB, `file ${table} ${digest}`);

/** Thrown to leave a writer with nothing stored. */
const TRIED = Symbol("tried");

/** Does all that an import does, but for storing the rows. So it needs no turn, and no writer waits for it. */
export function previewCsv(
  { store }: HostedApp,
  name: string,
  bytes: Uint8Array,
  choices: CsvChoices,
): Promise<CsvPreview> {
  return withMemory(memoryFor(bytes), async () => {
    const table = store.table(name);
    const csv = await readCsv(bytes, fieldsOf(table), choices);
    let counts = { added: 0, updated: 0, unchanged: 0 };
    await Writer.run(store, async (writer) => {
      counts = await writeCsv(store, writer, table, csv);
      throw TRIED;
    }).catch((error) => {
      if (error !== TRIED) throw error;
    });
    return {
      ...csv.shown,
      ...counts,
      notes: [...csv.shown.notes, ...(await notesOnReferences(store, csv))],
      problems: csv.problems.messages,
      problemCount: csv.problems.count,
      importedAt: (await receiptOfFile(name, sha256Hex(bytes)).find(store.sql))?.value as string | undefined,
    };
  });
}

export function importCsv(
  app: HostedApp,
  name: string,
  bytes: Uint8Array,
  query: CsvImportQuery,
  key?: string,
): Promise<CsvImported> {
  const { store } = app;
  return withMemory(memoryFor(bytes), async () => {
    const digest = sha256Hex(bytes);
    const { fields } = store.table(name);
    // Before the turn, so that the app's writers do not wait for the reading.
    const csv = await readCsv(bytes, fieldsOf(store.table(name)), query);
    return writeOnce(app, key, [name, digest, query], async (writer) => {
      const table = store.table(name);
      if (JSON.stringify(table.fields) !== JSON.stringify(fields))
        throw new ApiError("conflict", "The table's fields changed meanwhile. Import it again");
      const counts = await writeCsv(store, writer, table, csv);
      refuseProblems(csv);
      if (counts.updated > 0 && query.update === "false") {
        const advice = "Allow that with update=true, or leave out the id column to add them as new rows";
        throw new ApiError(
          "conflict",
          `Nothing was imported. By their ids, this would change ${counted(counts.updated, "row")}. ${advice}`,
        );
      }
      const { transaction } = await writer.save();
      const receipt = receiptOfFile(name, digest);
      if (!(await receipt.find(transaction))) await receipt.keep(transaction, clock.iso());
      const { leftOut } = csv.shown;
      return leftOut.length > 0 ? { ...counts, leftOut } : counts;
    });
  });
}

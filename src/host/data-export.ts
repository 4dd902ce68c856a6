import { rowsByTable } from "../database/spaces.ts";
import { Store } from "../database/store.ts";
import type { StoredRow, Table } from "../database/table.ts";
import type { ExportFormat } from "../protocol/hosting.ts";
import { readBlob } from "../storage/blobs.ts";
import type { Sql } from "../storage/sql.ts";
import { deleteCopy, makeCopy, temporarySpace } from "./copies.ts";
import { eachUpload } from "./uploads.ts";

/** In a row, what is stored and the app does not see. No field's name starts with $. */
export const HIDDEN_VALUES = "$hidden";

/** Of the hidden values, format 1 has only the `null` of a cleared field whose default would otherwise come back. */
function exported(table: Table, stored: StoredRow, format: ExportFormat): object {
  const row = table.present(stored);
  const masksDefault = (name: string) => !Object.hasOwn(row, name) && table.field(name)?.defaultValue !== undefined;
  const hidden = Object.entries(stored).filter(
    ([name, value]) => row[name] !== value && (format === 2 || masksDefault(name)),
  );
  return hidden.length > 0 ? { ...row, [HIDDEN_VALUES]: Object.fromEntries(hidden) } : row;
}

async function* listOf<Item>(items: AsyncIterable<Item>, show: (item: Item) => object | Promise<object>) {
  yield "[";
  let comma = "";
  for await (const item of items) {
    yield `${comma}\n${JSON.stringify(await show(item))}`;
    comma = ",";
  }
  yield "\n]";
}

async function* tablesOf(store: Store, names: string[], show: (name: string, stored: StoredRow) => object) {
  yield "{";
  for (const [index, name] of names.entries()) {
    yield `${index > 0 ? "," : ""}\n${JSON.stringify(name)}:`;
    yield* listOf(store.each(store.sql, { name }), ({ stored }) => show(name, stored));
  }
  yield "}";
}

async function* piecesOf(sql: Sql, space: string, format: ExportFormat): AsyncGenerator<string> {
  // A copy, so that the file shows one moment however slowly it is read.
  const copy = temporarySpace();
  await sql.transaction((transaction) => makeCopy(transaction, space, copy));
  try {
    const store = await Store.open(sql, copy);
    const declared = Object.keys(store.schema);
    yield `{"format":${format},"tables":`;
    yield* tablesOf(store, declared, (name, stored) => exported(store.table(name), stored, format));
    if (format === 2) {
      const hidden = [...(await rowsByTable(sql, copy)).keys()].filter((name) => !declared.includes(name));
      yield ',\n"hiddenTables":';
      yield* tablesOf(store, hidden, (_, stored) => stored);
      yield ',\n"uploads":';
      yield* listOf(eachUpload(sql, copy), async ({ hash, ...upload }) => ({
        ...upload,
        base64: Buffer.from((await readBlob(sql, hash)).buffer).toString("base64"),
      }));
    }
    yield "}\n";
  } finally {
    await sql.transaction((transaction) => deleteCopy(transaction, copy));
  }
}

/** A space as JSON. Format 1 has the rows as its app saw them, and format 2 all else that it stores as well. */
export function exportSpace(sql: Sql, space: string, format: ExportFormat): ReadableStream<Uint8Array> {
  const pieces = piecesOf(sql, space, format);
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await pieces.next();
      if (done) controller.close();
      else controller.enqueue(new TextEncoder().encode(value));
    },
    cancel: async () => void (await pieces.return(undefined)),
  });
}

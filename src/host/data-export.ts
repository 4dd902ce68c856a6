import { randomId } from "../protocol/digest.ts";
import { clearSpace, copySpace } from "../runtime/spaces.ts";
import { Store } from "../runtime/store.ts";
import type { Sql } from "../storage/sql.ts";

/** Spaces with this prefix last for one export or import, and whatever a crash leaves of them is deleted. */
export const TEMPORARY = "temporary:";

export const EXPORT_FORMAT = 1;

async function* piecesOf(sql: Sql, space: string): AsyncGenerator<string> {
  // A copy, so that the file shows one moment however slowly it is read.
  const copy = TEMPORARY + randomId(4);
  await sql.transaction((transaction) => copySpace(transaction, space, copy));
  try {
    const store = await Store.open(sql, copy);
    yield `{"format":${EXPORT_FORMAT},"tables":{`;
    for (const [index, table] of store.tables.entries()) {
      yield `${index > 0 ? "," : ""}\n${JSON.stringify(table.name)}:[`;
      let comma = "";
      for await (const { stored } of store.each(sql, table)) {
        yield `${comma}\n${JSON.stringify(table.present(stored))}`;
        comma = ",";
      }
      yield "\n]";
    }
    yield "}}\n";
  } finally {
    await clearSpace(sql, copy, true);
  }
}

/** A space's rows as its app saw them: `{ format, tables: { <name>: [row, ...] } }`. */
export function exportRows(sql: Sql, space: string): ReadableStream<Uint8Array> {
  const pieces = piecesOf(sql, space);
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await pieces.next();
      if (done) controller.close();
      else controller.enqueue(new TextEncoder().encode(value));
    },
    cancel: async () => void (await pieces.return(undefined)),
  });
}

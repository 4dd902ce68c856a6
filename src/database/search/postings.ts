// A search index is a run of `app_words`, with an entry for each word of each row.
import type { SqlExecutor } from "../../storage/sql.ts";
import { MS_PER } from "../batches.ts";
import type { StoredRow } from "../table.ts";
import { weightsOf } from "./words.ts";

const MS_PER_WORD = 0.01;
const MS_PER_CHARACTER = 1e-4;

/** Among equal matches, the newer row comes first. */
export const bornAt = ({ createdAt }: { createdAt: string }): number => Date.parse(createdAt) || 0;

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/**
 * Gives a row these words in place of its others, and says about how many milliseconds that took. `shared` is how much
 * a word has in common with the row's word before it. So of a row's words with some prefix, only the first has less
 * than the prefix's length, and a search finds each row once without grouping.
 */
export async function putWords(
  sql: SqlExecutor,
  indexNum: number,
  rowNum: number,
  row: StoredRow | undefined,
  values: unknown[],
): Promise<number> {
  // Left to itself, SQLite would go through the whole index by its primary key.
  const forget = "DELETE FROM app_words INDEXED BY app_words_by_row WHERE index_num = ? AND row_num = ?";
  const deleted = await sql.runCounted(forget, indexNum, rowNum);
  const weights = weightsOf(values);
  const entries = [...weights.keys()]
    .sort()
    .map((word, place, all) => [word, weights.get(word), sharedLength(word, all[place - 1] ?? "")]);
  if (row && entries.length > 0) {
    await sql.run(
      "INSERT INTO app_words SELECT ?, value ->> 0, ?, value ->> 1, value ->> 2, ? FROM json_each(?)",
      ...[indexNum, rowNum, bornAt(row), JSON.stringify(entries)],
    );
  }
  const characters = JSON.stringify(values).length;
  return MS_PER.writtenKey + (deleted + entries.length) * MS_PER_WORD + characters * MS_PER_CHARACTER;
}

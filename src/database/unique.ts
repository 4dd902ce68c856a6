// A unique index is an ordinary run of keys. Storing a row never refuses a duplicate, since a swap or a copy passes
// through one. `app_clashes` lists the values that several rows have now, and no store goes live while it has any.
import { clip, counted } from "../lib/words.ts";
import type { Row } from "../protocol/database.ts";
import { ApiError } from "../protocol/errors.ts";
import type { FieldValue } from "../protocol/field-types.ts";
import { own } from "../protocol/field-values.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { blob, encodeKey, justAfter } from "./keys.ts";
import type { Index, Table } from "./table.ts";

const NAMED_CLASHES = 5;
const NAMED_ROWS = 5;
const NAMED_CHARACTERS = 100;

const HAVING = "FROM app_keys WHERE index_num = ?1 AND key >= ?2 AND key < ?3";
const SECOND_ROW = `SELECT 1 ${HAVING} LIMIT 1 OFFSET 1`;

const boundsOf = (indexNum: number, prefix: Buffer) => [indexNum, blob(prefix), blob(justAfter(prefix))];

/** How a row's key starts. A row that lacks one of the values clashes with none. */
export const prefixOf = (values: (FieldValue | undefined)[]): Buffer | undefined =>
  values.includes(undefined) ? undefined : encodeKey(values);

export const prefixIn = ({ declared }: Index, row: Row): Buffer | undefined =>
  prefixOf(declared.map((name) => own(row, name)));

/** Once a row's key has moved from one prefix to another. */
export async function noteClashes(sql: SqlExecutor, indexNum: number, was?: Buffer, is?: Buffer): Promise<void> {
  const cleared = `DELETE FROM app_clashes WHERE index_num = ?1 AND prefix = ?2 AND NOT EXISTS (${SECOND_ROW})`;
  if (was) await sql.run(cleared, ...boundsOf(indexNum, was));
  const added = `INSERT OR IGNORE INTO app_clashes SELECT ?1, ?2 WHERE EXISTS (${SECOND_ROW})`;
  if (is) await sql.run(added, ...boundsOf(indexNum, is));
}

/** The ids of the first stored rows with these values. */
export async function holdersOf(sql: SqlExecutor, indexNum: number, prefix: Buffer, limit: number): Promise<string[]> {
  const query = `SELECT (SELECT id FROM app_rows WHERE num = row_num) AS id ${HAVING} ORDER BY key LIMIT ?4`;
  return (await sql.all<{ id: string }>(query, ...boundsOf(indexNum, prefix), limit)).map(({ id }) => id);
}

const listed = new Intl.ListFormat("en-GB");

/** A visitor may be shown this, so it tells nothing of the other row. */
export const alreadyTaken = ({ declared, message }: Index): ApiError =>
  new ApiError("conflict", message ?? `There is already an entry with this ${listed.format(declared)}`);

/** Names some of the values that several rows have, and some of those rows. */
export async function checkClashes(sql: SqlExecutor, table: Table, index: Index, indexNum: number): Promise<void> {
  const some = `SELECT prefix FROM app_clashes WHERE index_num = ? LIMIT ${NAMED_CLASHES + 1}`;
  const clashes = await sql.all<{ prefix: Uint8Array }>(some, indexNum);
  if (clashes.length === 0) return;
  const lines: string[] = [];
  for (const { prefix } of clashes.slice(0, NAMED_CLASHES)) {
    const ids = await holdersOf(sql, indexNum, Buffer.from(prefix), NAMED_ROWS + 1);
    const first = `SELECT (SELECT json FROM app_rows WHERE num = row_num) AS json ${HAVING} LIMIT 1`;
    const found = await sql.get<{ json: string }>(first, ...boundsOf(indexNum, Buffer.from(prefix)));
    const row = table.present(JSON.parse(found?.json ?? "{}"));
    const values = index.declared.map((name) => {
      const value = own(row, name);
      return `${name}: ${JSON.stringify(typeof value === "string" ? clip(value, NAMED_CHARACTERS) : value)}`;
    });
    const more = ids.length > NAMED_ROWS ? " and more" : "";
    lines.push(`  ${values.join(", ")} is in the rows ${ids.slice(0, NAMED_ROWS).join(", ")}${more}`);
  }
  if (clashes.length > NAMED_CLASHES) {
    const all = await sql.get<{ n: number }>("SELECT count(*) AS n FROM app_clashes WHERE index_num = ?", indexNum);
    lines.push(`  and ${counted((all?.n ?? 0) - NAMED_CLASHES, "more value")}`);
  }
  throw new ApiError(
    "conflict",
    [
      `Nothing was changed: ${table.name}.${index.name} is unique, and some rows have the same ${listed.format(index.declared)}.`,
      ...lines,
      "Change or delete all but one row of each: in the Data tab, with a migration, or in the file if this is an import. Preview's rows can also be reset in the Data tab. To allow them, declare it with .index()",
    ].join("\n"),
  );
}

import { JSONParser, TokenizerError, TokenParserError } from "@streamparser/json";
import * as z from "zod";
import { randomId } from "../protocol/digest.ts";
import { ApiError, isApiError, messageOf, parseInput } from "../protocol/errors.ts";
import { formatMegabytes } from "../protocol/limits.ts";
import { utf8Decoder } from "../protocol/streams.ts";
import { clearSpace, replaceRows } from "../runtime/spaces.ts";
import { Store } from "../runtime/store.ts";
import { addBackup } from "./backups.ts";
import { EXPORT_FORMAT, TEMPORARY } from "./data-export.ts";

/** The parser holds a row whole, so one that never ends must be cut off. */
const MAX_BYTES_BETWEEN_ROWS = 4_000_000;
const SHAPE = `An import is { "format": ${EXPORT_FORMAT}, "tables": { "<name>": [rows] } }`;

const TIME = "Give a date, a time and its zone, such as 2024-03-01T10:00:00Z";

/** Databases and spreadsheets write a space for the T, and an offset as +0100 or +01. */
const Time = z
  .string(TIME)
  .overwrite((time) =>
    time
      .replace(" ", "T")
      .replace(/(T[\d:.]+) ?([+-]\d\d):?(\d\d)?$/, (_, clock, hours, minutes = "00") => `${clock}${hours}:${minutes}`),
  )
  .pipe(z.iso.datetime({ offset: true, error: TIME }))
  .transform((time) => new Date(time).toISOString());
const ImportedRow = z.looseObject({
  id: z.string().min(1).max(100).optional(),
  createdAt: Time.optional(),
  updatedAt: Time.optional(),
});

interface Parsed {
  table: string;
  index: number;
  value: unknown;
}

/** The rows of an export, as many at a time as one chunk holds. */
async function* batchesIn(body: ReadableStream<Uint8Array>): AsyncGenerator<Parsed[]> {
  const parser = new JSONParser({ paths: ["$.*", "$.tables.*", "$.tables.*.*"], keepStack: false });
  const rows: Parsed[] = [];
  const seen = new Set<unknown>();
  let unusedBytes = 0;
  parser.onValue = ({ value, key, stack }) => {
    if (stack.length === 1) seen.add(key);
    const fits = [
      key === "format" ? value === EXPORT_FORMAT : key === "tables" && value?.constructor === Object,
      Array.isArray(value),
      true,
    ];
    if (!fits[stack.length - 1]) throw new Error(SHAPE);
    if (stack.length < 3) return;
    if (typeof key !== "number") throw new Error(SHAPE);
    rows.push({ table: String(stack[2]?.key), index: key, value });
    unusedBytes = 0;
  };
  const decode = utf8Decoder("Nothing was imported: the file");
  let line = 1;
  for await (const bytes of body) {
    unusedBytes += bytes.length;
    try {
      // The parser's own errors name its states, and no line.
      for (const text of decode(bytes, { stream: true }).split(/(?<=\n)/)) {
        parser.write(text);
        if (text.endsWith("\n")) line++;
      }
    } catch (error) {
      const isSyntax = error instanceof TokenizerError || error instanceof TokenParserError;
      throw isSyntax ? new Error(`line ${line} is not valid JSON in UTF-8`, { cause: error }) : error;
    }
    if (unusedBytes > MAX_BYTES_BETWEEN_ROWS && rows.length === 0)
      throw new Error(`A row is over ${formatMegabytes(MAX_BYTES_BETWEEN_ROWS)}`);
    yield rows.splice(0);
  }
  if (!parser.isEnded) throw new Error("The file ends before its JSON does");
  if (seen.size < 2) throw new Error(SHAPE);
}

function addRows(store: Store, batch: Parsed[]): Promise<void> {
  return store.transact(async (transaction, changes) => {
    for (const { table: name, index, value } of batch) {
      try {
        const table = store.table(name);
        const {
          id = crypto.randomUUID(),
          createdAt = store.nextTime(),
          updatedAt = createdAt,
          ...values
        } = parseInput(ImportedRow, value);
        if (await store.find(transaction, table, id)) throw new Error(`Another row has the id ${id}`);
        await store.write(transaction, changes, table, undefined, {
          ...table.checkInsert(values),
          id,
          createdAt,
          updatedAt,
        });
      } catch (error) {
        throw new Error(`row ${index + 1} of ${name}: ${messageOf(error)}`, { cause: error });
      }
    }
  });
}

/** Replaces a store's rows with an export's, and keeps a backup. All are checked aside, before any takes its place. */
export async function importRows(
  store: Store,
  body: ReadableStream<Uint8Array>,
): Promise<{ rows: number; backup: number }> {
  const { sql, space, schema, maxBytes } = store;
  const staged = await Store.open(sql, TEMPORARY + randomId(4), maxBytes);
  let rows = 0;
  try {
    await staged.applySchema(schema);
    for await (const batch of batchesIn(body)) {
      await addRows(staged, batch);
      rows += batch.length;
    }
    return await sql.transaction(async (transaction) => {
      if (JSON.stringify(store.schema) !== JSON.stringify(schema))
        throw new ApiError("conflict", "A deploy changed the schema meanwhile. Import it again");
      const backup = await addBackup(transaction, space, "Before an import");
      await replaceRows(transaction, staged.space, space);
      await store.reload(transaction);
      return { rows, backup };
    });
  } catch (error) {
    throw isApiError(error) ? error : new ApiError("bad_request", `Nothing was imported: ${messageOf(error)}`);
  } finally {
    await clearSpace(sql, staged.space, true);
  }
}

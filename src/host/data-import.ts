import * as z from "zod";
import { MS_PER, writeInBatches } from "../database/batches.ts";
import { OWED, withOwed } from "../database/owed.ts";
import { rowsByTable } from "../database/spaces.ts";
import type { Store } from "../database/store.ts";
import { counted } from "../lib/words.ts";
import type { Confirmation } from "../protocol/api.ts";
import { ApiError, isApiError, parseInput } from "../protocol/errors.ts";
import { FieldValue } from "../protocol/field-types.ts";
import type { Consent, Replaced, Unconfirmed } from "../protocol/hosting.ts";
import { isSameSchema, Name } from "../protocol/manifest.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { HIDDEN_VALUES } from "./data-export.ts";
import { BadExport, type Item, itemsIn } from "./export-parser.ts";
import type { HostedApp } from "./hosted-app.ts";
import { destinationOf } from "./migrations/arrival.ts";
import { type FileRow, ImportMigrations } from "./migrations/import.ts";
import { readLedger, shapeOf } from "./migrations/ledger.ts";
import { unconfirmedOf } from "./switch-steps.ts";
import { replaceData } from "./switching.ts";
import { addUpload, checkUploadType, findUpload, UPLOAD_KEY } from "./uploads.ts";

const MS_TO_CHECK_ROW = 0.08;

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
const Values = z.record(
  Name,
  z.union([...FieldValue.options, z.null()], "A value is a string, a number, a boolean, a list, an object or null"),
);
const ImportedRow = z.looseObject({
  id: z.string().min(1).max(100).optional(),
  createdAt: Time.optional(),
  updatedAt: Time.optional(),
  [HIDDEN_VALUES]: Values.optional(),
  [OWED]: z.array(z.string().max(200)).optional(),
});
const ImportedUpload = z.object({
  key: z
    .string()
    .max(100)
    .regex(new RegExp(`^${UPLOAD_KEY}$`), "A key is public/ or private/, and then hex digits"),
  type: z
    .string()
    .regex(/^[^\0\r\n]+$/, "Give a media type, such as image/png")
    .toLowerCase(),
  uploader: z.string().max(200).nullable().default(null),
  base64: z.string(),
});

function parseRow(store: Store, { table, index, value }: Item): FileRow {
  const {
    id = crypto.randomUUID(),
    createdAt = store.nextTime(),
    updatedAt = createdAt,
    [HIDDEN_VALUES]: hidden = {},
    [OWED]: owed = [],
    ...values
  } = parseInput(ImportedRow, value);
  return { table, index, metadata: withOwed({ id, createdAt, updatedAt }, owed), values, hidden };
}

async function importRow(store: Store, transaction: SqlExecutor, item: Item) {
  const { part, table } = item;
  const { metadata, values, hidden } = parseRow(store, item);
  const { id } = metadata;
  const checked = part === "tables" ? store.table(table).checkImport(values, hidden) : parseInput(Values, values);
  if (await store.find(transaction, { name: table }, id))
    throw new ApiError("bad_request", `Another row has the id ${id}`);
  const row = { ...checked, ...metadata };
  return MS_TO_CHECK_ROW + (await store.put(transaction, parseInput(Name, table), undefined, row));
}

async function importUpload({ space }: Store, transaction: SqlExecutor, { value }: Item) {
  const { base64, ...upload } = parseInput(ImportedUpload, value);
  const bytes = Buffer.from(base64, "base64");
  if (bytes.toString("base64") !== base64) throw new ApiError("bad_request", "Its content is not valid base64");
  checkUploadType(upload.type);
  if (await findUpload(transaction, space, upload.key))
    throw new ApiError("bad_request", `Another upload has the key ${upload.key}`);
  await addUpload(transaction, space, upload, bytes);
  return MS_TO_CHECK_ROW + MS_PER.writtenRow + bytes.length * MS_PER.byte;
}

function refusalOf(item: Item, error: unknown): unknown {
  const place = item.part === "uploads" ? `upload ${item.index + 1}` : `row ${item.index + 1} of ${item.table}`;
  return isApiError(error) ? new BadExport(`${place}: ${error.message}`) : error;
}

/** Gives about how many milliseconds it took. */
const importItem = (store: Store, transaction: SqlExecutor, item: Item): Promise<number> =>
  (item.part === "uploads" ? importUpload : importRow)(store, transaction, item).catch((error) => {
    throw refusalOf(item, error);
  });

/** Rewrites the items as an export would have them after the migrations. */
async function migrateItems(store: Store, migrations: ImportMigrations, items: Item[]): Promise<void> {
  const rows = new Map<Item, FileRow>();
  for (const item of items.filter(({ part, table }) => part !== "uploads" && migrations.changes(table))) {
    try {
      rows.set(item, parseRow(store, item));
    } catch (error) {
      throw refusalOf(item, error);
    }
  }
  await migrations.migrate([...rows.values()], store);
  for (const [item, { metadata, values, hidden }] of rows)
    item.value = { ...(item.part === "tables" ? { [HIDDEN_VALUES]: hidden } : hidden), ...values, ...metadata };
}

/** One for each table that has more rows than the staged one. */
async function shrinkRisks({ sql, space, schema }: Store, staged: Store): Promise<Confirmation[]> {
  const after = await rowsByTable(sql, staged.space);
  return [...(await rowsByTable(sql, space))].flatMap(([name, rows]) => {
    const left = after.get(name) ?? 0;
    const table = `the ${Object.hasOwn(schema, name) ? "" : "hidden "}table ${name}`;
    if (left === 0)
      return { id: `empty:${name}`, message: `This empties ${table}, which has ${counted(rows, "row")}.` };
    return left < rows ? { id: `shrink:${name}`, message: `This shrinks ${table} from ${rows} rows to ${left}.` } : [];
  });
}

/** Gives an app an export's data, and keeps a backup. All is checked aside, before any of it takes its place. */
export async function importExport(
  app: HostedApp,
  body: ReadableStream<Uint8Array>,
  consent: Consent,
): Promise<Replaced | Unconfirmed> {
  const { sql, store, data } = app;
  const { schema } = store;
  const destination = await destinationOf(app);
  const migrations = new ImportMigrations(app, destination);
  return data.withAside({ schema }, async ({ store: staged }) => {
    try {
      for await (const items of itemsIn(body, migrations.list)) {
        await migrateItems(staged, migrations, items);
        await writeInBatches(sql, items, (transaction, item) => importItem(staged, transaction, item));
      }
    } catch (error) {
      throw error instanceof BadExport ? new ApiError("bad_request", `Nothing was imported: ${error.message}`) : error;
    }
    // Only now, so that a slow upload holds up no deploy.
    return data.alone(async () => {
      const ledger = await readLedger(sql, store.space);
      if (!isSameSchema(store.schema, staged.schema) || shapeOf(ledger) !== shapeOf(destination.known))
        throw new ApiError("conflict", "A deploy changed the schema meanwhile. Import it again");
      const { arrival } = migrations;
      const unconfirmed = unconfirmedOf(await arrival.doubtsAbout(staged.space), consent.confirm);
      if (unconfirmed) return unconfirmed;
      return replaceData(app, staged, {
        by: "import",
        reason: "Before an import",
        consent,
        ledger: arrival.ledger,
        migrated: await arrival.migratedIn(staged.space),
        risks: async () => [...(await migrations.risks(staged.space)), ...(await shrinkRisks(store, staged))],
      });
    });
  });
}

import { isDeepStrictEqual } from "node:util";
import { Database } from "../database/database.ts";
import { Writer } from "../database/writer.ts";
import { sha256Hex } from "../lib/digest.ts";
import { clip } from "../lib/words.ts";
import { readable } from "../protocol/columns.ts";
import type { RowEdit, RowValues } from "../protocol/data.ts";
import type { Row } from "../protocol/database.ts";
import { ApiError } from "../protocol/errors.ts";
import { own } from "../protocol/field-values.ts";
import type { HostedApp } from "./hosted-app.ts";
import { Receipts } from "./receipts.ts";

/** In place of a user's id in the receipts. No visitor has it. */
export const DATA_TAB = "data-tab";

interface Kept<T> {
  digest: string;
  result: T;
}

/** Writes as a mutation does. With a key, the same request again is given the first one's result, and writes nothing. */
export function writeOnce<T>(
  { store, sockets }: HostedApp,
  key: string | undefined,
  request: unknown,
  work: (writer: Writer) => Promise<T>,
): Promise<T> {
  const receipt = key === undefined ? undefined : new Receipts().of(DATA_TAB, `key ${key}`);
  const digest = sha256Hex(JSON.stringify(request));
  return store.turn(async () => {
    const earlier = (await receipt?.find(store.sql))?.value as Kept<T> | undefined;
    if (earlier?.digest === digest) return earlier.result;
    if (earlier)
      throw new ApiError(
        "conflict",
        "An earlier try was saved, with other values. Look for it in the table, and edit it there",
      );
    const { value, changes } = await Writer.run(store, async (writer) => {
      const result = await work(writer);
      await receipt?.keep((await writer.save()).transaction, { digest, result } satisfies Kept<T>);
      return result;
    });
    if (changes?.version) sockets.watches.invalidate(changes.all());
    return value;
  });
}

export const addRow = (app: HostedApp, table: string, values: RowValues, key?: string): Promise<Row> =>
  writeOnce(app, key, [table, values], async (writer) => {
    const database = new Database(app.store, { writer });
    const row = (await database.request({ op: "insert", table, values })) as Row;
    // An insert gives `null` the field's default, and here it means no value.
    const cleared = Object.entries(values).filter(
      ([name, value]) => value === null && Object.hasOwn(row, name) && app.store.table(table).field(name)?.optional,
    );
    const last =
      cleared.length > 0
        ? await database.request({ op: "update", table, id: row.id, values: Object.fromEntries(cleared) })
        : row;
    await database.finish();
    return last as Row;
  });

/** A field that already has its new value passes, so that an edit whose reply was lost can be sent again. */
function checkUnchanged(row: Row, patch: RowValues, seen: RowValues): void {
  const changes = Object.entries(seen).flatMap(([name, was]) => {
    const now = own(row, name) ?? null;
    if (isDeepStrictEqual(now, was) || isDeepStrictEqual(now, own(patch, name))) return [];
    const text = clip(readable(now), 200);
    return `${name} is now ${text ? `"${text}"` : "empty"}`;
  });
  if (changes.length > 0) throw new ApiError("stale", `This row was changed meanwhile: ${changes.join(", and ")}`);
}

/** Updates a row as a mutation would, or with `null` deletes it. */
export const changeRow = (app: HostedApp, name: string, id: string, edit: RowEdit | null): Promise<void> =>
  writeOnce(app, undefined, null, async (writer) => {
    const table = app.store.table(name);
    const found = await app.store.find(writer.sql, table, id);
    if (!found) throw new ApiError("not_found", "There is no such row");
    if (!edit) return void (await writer.delete(table, id));
    const patch = table.checkPatch(edit.values);
    checkUnchanged(table.present(found.stored), patch, edit.seen ?? {});
    await writer.update(table, id, patch);
  });

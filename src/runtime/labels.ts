import type { Store } from "../database/store.ts";
import type { Table } from "../database/table.ts";
import { Pace } from "../lib/pace.ts";
import { clip } from "../lib/words.ts";
import { columnsOf, valueAt } from "../protocol/columns.ts";
import type { Row } from "../protocol/database.ts";
import { fieldsOf } from "./inspect.ts";

const MAX_LOOK_UPS = 300;
const LABEL_CHARACTERS = 40;
const MS_PER = { lookUp: 0.05, character: 2e-5 };

/** What a person would know a row by: its first two short texts. */
function labelOf(table: Table, row: Row): string {
  const texts = Object.entries(table.fields).flatMap(([name, { kind }]) => (kind === "string" && row[name]) || []);
  const [first = "", second = ""] = texts.map(String);
  return clip(first, LABEL_CHARACTERS) + (second && second.length <= LABEL_CHARACTERS ? ` · ${second}` : "");
}

/** Of these rows and of those that they name, by `table/id`. */
export async function labelsOf(store: Store, table: Table, rows: Row[]): Promise<Record<string, string>> {
  const labels = new Map(rows.map((row) => [`${table.name}/${row.id}`, labelOf(table, row)]));
  const most = labels.size + MAX_LOOK_UPS;
  for (const column of columnsOf(fieldsOf(table))) {
    const { refTable } = column.item ?? column;
    if (!refTable) continue;
    const other = store.table(refTable);
    for (const id of rows.flatMap((row) => valueAt(row, column.path) ?? []) as string[]) {
      if (labels.has(`${refTable}/${id}`) || labels.size >= most) continue;
      const found = await store.find(store.sql, other, id);
      labels.set(`${refTable}/${id}`, found ? labelOf(other, other.present(found.stored)) : "");
      await new Pace().spend(MS_PER.lookUp + JSON.stringify(found ?? "").length * MS_PER.character);
    }
  }
  return Object.fromEntries([...labels].filter(([, label]) => label));
}

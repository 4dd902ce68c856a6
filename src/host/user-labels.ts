import { columnsOf, valueAt } from "../protocol/columns.ts";
import type { Row } from "../protocol/database.ts";
import { fieldsOf } from "../runtime/inspect.ts";
import type { HostedApp } from "./hosted-app.ts";
import { usersWithIds } from "./user-list.ts";

const MAX_LOOK_UPS = 300;

/** The name and address of each account that these rows name, by `@user/id`, since no table has that name. */
export async function userLabelsOf(app: HostedApp, table: string, rows: Row[]): Promise<Record<string, string>> {
  const columns = columnsOf(fieldsOf(app.store.table(table))).filter(
    (column) => (column.item ?? column).refersTo === "user",
  );
  const ids = new Set(rows.flatMap((row) => columns.flatMap(({ path }) => valueAt(row, path) ?? [])).map(String));
  const users = await usersWithIds(app, [...ids].slice(0, MAX_LOOK_UPS));
  return Object.fromEntries(users.map(({ id, name, email }) => [`@user/${id}`, email ? `${name} · ${email}` : name]));
}

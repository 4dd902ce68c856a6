import type { TablesApi } from "../../protocol/app-host.ts";
import { changeRow, countNewer, countRows, describeTables, readRows } from "../../runtime/inspect.ts";
import type { Methods } from "./methods.ts";

export const tablesApi: Methods<TablesApi> = {
  tables: ({ store }) => countRows(store),
  describeTables: ({ store }) => describeTables(store),
  rows: ({ store }, table, cursor, limit) => readRows(store, table, cursor, limit),
  countNewer: ({ store }, table, row) => countNewer(store, table, row),
  changeRow: ({ capsule }, table, id, values) => changeRow(capsule, table, id, values),
};

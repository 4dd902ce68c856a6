import type { TablesApi } from "../../protocol/tables-api.ts";
import { browse } from "../../runtime/browse.ts";
import { countRows, describeTables, readRows } from "../../runtime/inspect.ts";
import { addRow, changeRow } from "../table-writes.ts";
import { userLabelsOf } from "../user-labels.ts";
import type { Methods } from "./methods.ts";

const csv = () => import("../table-csv.ts");

export const tablesApi: Methods<TablesApi> = {
  tables: ({ store }) => countRows(store),
  describeTables: ({ store }) => describeTables(store),
  rows: ({ store }, table, cursor, limit) => readRows(store, table, cursor, limit),
  async browse(app, table, query) {
    const page = await browse(app.store, table, query);
    if (page.labels) Object.assign(page.labels, await userLabelsOf(app, table, page.rows));
    return page;
  },
  addRow,
  changeRow,
  exportCsv: async (...args) => (await csv()).exportCsv(...args),
  previewCsv: async (...args) => (await csv()).previewCsv(...args),
  importCsv: async (...args) => (await csv()).importCsv(...args),
};

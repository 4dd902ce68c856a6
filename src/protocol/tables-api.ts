import type { CsvChoices, CsvExportQuery, CsvImported, CsvImportQuery, CsvPreview } from "./csv.ts";
import type { RowEdit, RowsQuery, RowValues, TableInfo, TablePage } from "./data.ts";
import type { Row, RowPage } from "./database.ts";

/** What an AppHost can be asked of its tables. With a `key`, a write that is sent twice is made once. */
export interface TablesApi {
  /** Each table's name and number of rows. */
  tables(): Promise<{ name: string; rows: number }[]>;
  /** As `tables`, with their fields. */
  describeTables(): Promise<TableInfo[]>;
  /** A page of a table, newest first. */
  rows(table: string, cursor: string | null, limit: number): Promise<RowPage>;
  /** A page of the rows that a search and filters keep, in any order. */
  browse(table: string, query: RowsQuery): Promise<TablePage>;
  addRow(table: string, values: RowValues, key?: string): Promise<Row>;
  /** Updates a row as a mutation would, or with `null` deletes it. */
  changeRow(table: string, id: string, edit: RowEdit | null): Promise<void>;
  exportCsv(table: string, query: CsvExportQuery): Promise<ReadableStream<Uint8Array>>;
  previewCsv(table: string, bytes: Uint8Array, choices: CsvChoices): Promise<CsvPreview>;
  importCsv(table: string, bytes: Uint8Array, query: CsvImportQuery, key?: string): Promise<CsvImported>;
}

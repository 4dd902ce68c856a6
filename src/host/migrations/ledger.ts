import type { MigrationSpec } from "../../protocol/migrations.ts";
import { migrate, type Sql, type SqlExecutor } from "../../storage/sql.ts";

/** A migration that a space's rows have had. */
export interface Ran extends MigrationSpec {
  name: string;
  /** The release that brought it, where that is known. Those before it write rows of the old shape. */
  since?: number;
  /** Later releases that write the old shape too, since they were made from one that does. */
  alsoBefore?: number[];
  /** The release that serves these rows is from before it, so each row that is added is marked as owing it. */
  marksNewRows?: boolean;
  /** Some rows may be so marked. */
  isOwed?: boolean;
  /** The release that serves these rows does not declare it. */
  isRemoved?: boolean;
}

/** Those that are not removed stand in the order in which they ran. It belongs to a space, so a backup has its own. */
export type Ledger = Ran[];

/** Whether a release writes rows as they were before a migration. */
export const predates = (release: number | undefined, { since = 0, alsoBefore = [] }: Ran): boolean =>
  release !== undefined && (release < since || alsoBefore.includes(release));

/** For `Store.owedByNewRows`. */
export function owedByNewRows(ledger: Ledger): Map<string, string[]> {
  const marking = ledger.filter(({ marksNewRows }) => marksNewRows);
  const namesIn = (table: string) => marking.flatMap((ran) => (ran.table === table ? ran.name : []));
  return new Map(marking.map(({ table }) => [table, namesIn(table)]));
}

export const migrateLedgers = (sql: Sql): Promise<void> =>
  migrate(sql, "ledgers", [["CREATE TABLE ledgers (space TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT"]]);

export async function readLedger(sql: SqlExecutor, space: string): Promise<Ledger> {
  return JSON.parse((await sql.get<{ json: string }>("SELECT json FROM ledgers WHERE space = ?", space))?.json ?? "[]");
}

export const writeLedger = (sql: SqlExecutor, space: string, ledger: Ledger): Promise<void> =>
  ledger.length > 0
    ? sql.run("REPLACE INTO ledgers VALUES (?, ?)", space, JSON.stringify(ledger))
    : sql.run("DELETE FROM ledgers WHERE space = ?", space);

export const copyLedger = async (sql: SqlExecutor, from: string, to: string): Promise<void> =>
  writeLedger(sql, to, await readLedger(sql, from));

/** Equal for two ledgers whose rows are in the same shape. */
export const shapeOf = (ledger: Ledger): string =>
  ledger
    .map(({ name, isOwed }) => (isOwed ? `${name} owed` : name))
    .sort()
    .join();

import type { MigrationSpec } from "../../protocol/migrations.ts";
import { migrate, type Sql, type SqlExecutor } from "../../storage/sql.ts";

/** A migration that a space's rows have had. */
export interface Ran extends MigrationSpec {
  name: string;
  /** The release that brought it, where that is known. Those before it write rows of the old shape. */
  since?: number;
  /** A release from before it has served since this time, so the rows that were made from then on have not had it. */
  owedFrom?: string;
  /** The release that serves these rows does not declare it. */
  isRemoved?: boolean;
}

/** Those that are not removed stand in the order in which they ran. It belongs to a space, so a backup has its own. */
export type Ledger = Ran[];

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
    .map(({ name, owedFrom = "" }) => `${name} ${owedFrom}`)
    .sort()
    .join();

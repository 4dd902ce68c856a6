import { ApiError } from "../protocol/errors.ts";
import type { Backup } from "../protocol/hosting.ts";
import { clearSpace, copySpace } from "../runtime/spaces.ts";
import type { SqlExecutor } from "../storage/sql.ts";

const KEPT_BACKUPS = 5;

const spaceOf = (id: number) => `backup:${id}`;

/** Copies a space's rows with their schema, and gives the backup's id. */
export async function addBackup(transaction: SqlExecutor, space: string, reason: string): Promise<number> {
  const added = await transaction.get<{ id: number }>(
    "INSERT INTO backups (created_at, reason, rows) SELECT ?, ?, count(*) FROM app_rows WHERE space = ? RETURNING id",
    new Date().toISOString(),
    reason,
    space,
  );
  const id = added?.id ?? 0;
  const dropped = await transaction.all<{ id: number }>(
    "DELETE FROM backups WHERE id <= ? RETURNING id",
    id - KEPT_BACKUPS,
  );
  for (const old of dropped) await clearSpace(transaction, spaceOf(old.id), true);
  await copySpace(transaction, space, spaceOf(id));
  return id;
}

export const listBackups = (sql: SqlExecutor): Promise<Backup[]> =>
  sql.all<Backup>("SELECT id, created_at AS createdAt, reason, rows FROM backups ORDER BY id DESC");

export async function spaceOfBackup(sql: SqlExecutor, id: number): Promise<string> {
  if (await sql.get("SELECT 1 FROM backups WHERE id = ?", id)) return spaceOf(id);
  throw new ApiError("not_found", "There is no such backup");
}

import { hasRowsOf } from "../database/batches.ts";
import {
  bytesOfRows,
  discardAsides,
  discardIndexes,
  discardSpace,
  keepSpace,
  rowsByTable,
} from "../database/spaces.ts";
import type { Store } from "../database/store.ts";
import { clock } from "../lib/clock.ts";
import { randomId } from "../lib/digest.ts";
import type { Confirmation } from "../protocol/api.ts";
import { contentsOf } from "../protocol/backups.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Backup } from "../protocol/hosting.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import type { AppData } from "./app-data.ts";
import { storedServing } from "./releases.ts";
import { hasUploadsOf, measureUploads } from "./uploads.ts";

/** The newest this many always stay. Together, backups hold this many times what the app's rows may. */
const ALWAYS_KEPT = 5;
const MAX_BACKUPS = 50;

const COLUMNS = "id, created_at AS createdAt, reason, rows, hidden_rows AS hiddenRows, uploads, release";
const STORED_COLUMNS = `${COLUMNS}, bytes, content, space`;

/** Backups with the same `content` have the same schema, rows and uploads. */
type StoredBackup = Backup & { bytes: number; content: string; space: string };
type Size = Pick<StoredBackup, "rows" | "hiddenRows" | "uploads" | "bytes">;

export const listBackups = (sql: SqlExecutor): Promise<Backup[]> =>
  sql.all<Backup>(`SELECT ${COLUMNS} FROM backups ORDER BY id DESC`);

const storedBackups = (sql: SqlExecutor) =>
  sql.all<StoredBackup>(`SELECT ${STORED_COLUMNS} FROM backups ORDER BY id DESC`);

export async function readBackup(sql: SqlExecutor, id: number): Promise<StoredBackup> {
  const found = await sql.get<StoredBackup>(`SELECT ${STORED_COLUMNS} FROM backups WHERE id = ?`, id);
  if (!found) throw new ApiError("not_found", "There is no such backup");
  return found;
}

/** Its data is left to the sweep. */
export async function deleteBackup(transaction: SqlExecutor, { id, space }: StoredBackup): Promise<void> {
  await transaction.run("DELETE FROM backups WHERE id = ?", id);
  await discardSpace(transaction, space);
  await discardAsides(transaction, "source = ? AND recipe NOT NULL", space);
}

async function measure({ sql, space, schema }: Store): Promise<Size> {
  const uploads = await measureUploads(sql, space);
  const size = {
    rows: 0,
    hiddenRows: 0,
    uploads: uploads.count,
    bytes: uploads.bytes + (await bytesOfRows(sql, space)),
  };
  for (const [table, rows] of await rowsByTable(sql, space)) {
    size.rows += rows;
    if (!Object.hasOwn(schema, table)) size.hiddenRows += rows;
  }
  return size;
}

/** That of a backup which is the same as the store, if there is one. */
async function contentOf(store: Store): Promise<string | undefined> {
  const { sql, space } = store;
  const size = await measure(store);
  const tried = new Set<string>();
  for (const { rows, uploads, bytes, content, space: other } of await storedBackups(sql)) {
    if (rows !== size.rows || uploads !== size.uploads || bytes !== size.bytes || tried.has(content)) continue;
    if ((await hasRowsOf(sql, other, space)) && (await hasUploadsOf(sql, other, space))) return content;
    tried.add(content);
  }
  return undefined;
}

/** Which backups go when one is added: the `needless` are empty or the same as one that stays, and the `lost` are not. */
function chooseDeleted(
  added: Size & { content: string },
  newestFirst: StoredBackup[],
  maxBytes: number,
  spared?: number,
) {
  const staying = [added, ...newestFirst.filter(({ id }, index) => index < ALWAYS_KEPT - 1 || id === spared)];
  const needless: StoredBackup[] = [];
  const lost: StoredBackup[] = [];
  for (const backup of newestFirst.filter((backup) => !staying.includes(backup))) {
    const bytes = staying.reduce((sum, { bytes }) => sum + bytes, backup.bytes);
    if (backup.rows + backup.uploads === 0 || staying.some(({ content }) => content === backup.content))
      needless.push(backup);
    else if (staying.length >= MAX_BACKUPS || bytes > maxBytes) lost.push(backup);
    else staying.push(backup);
  }
  return { needless, lost };
}

const askToDelete = (backup: Backup): Confirmation => ({
  id: `delete-backup:${backup.id}`,
  message:
    `To make room for a new backup, this deletes backup ${backup.id}, with ${contentsOf(backup)}. ` +
    "No other backup is the same, so download it first if you need it.",
});

/** A backup of an app's data as it is now, and what that would cost. */
export interface BackupPlan {
  lostIds: number[];
  confirmations: Confirmation[];
  /** Makes a backup of a space that holds that data, and gives its id. */
  make(transaction: SqlExecutor, space: string, reason: string): Promise<number>;
}

/**
 * Compares an app's data with its backups, while writes go on. What it gives is quick, and its plan holds for as long as
 * the caller has the store's turn. `spared` is a backup that must not make room.
 */
export async function backupPlanner(data: AppData, spared?: number): Promise<() => Promise<BackupPlan>> {
  const { store, version } = data;
  const { sql, maxBytes = Number.POSITIVE_INFINITY } = store;
  const compared = await contentOf(store);
  return async () => {
    const size = await measure(store);
    const content = (data.version === version && compared) || randomId(8);
    const backups = await storedBackups(sql);
    const { needless, lost } = chooseDeleted({ ...size, content }, backups, maxBytes * ALWAYS_KEPT, spared);
    return {
      lostIds: lost.map(({ id }) => id),
      confirmations: lost.map(askToDelete),
      async make(transaction, space, reason) {
        for (const backup of [...needless, ...lost]) await deleteBackup(transaction, backup);
        await keepSpace(transaction, space);
        await discardIndexes(transaction, space);
        const added = await transaction.get<{ id: number }>(
          `INSERT INTO backups (created_at, reason, release, content, space, rows, hidden_rows, uploads, bytes)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
          ...[clock.iso(), reason, (await storedServing.get(transaction)) ?? null, content, space],
          ...[size.rows, size.hiddenRows, size.uploads, size.bytes],
        );
        return added?.id ?? 0;
      },
    };
  };
}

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
import { copyLedger, readLedger, shapeOf } from "./migrations/ledger.ts";
import { storedServing } from "./releases.ts";
import { hasUploadsOf, measureUploads } from "./uploads.ts";

/** The newest this many always stay. Together, backups hold this many times what the app's rows may. */
const ALWAYS_KEPT = 5;
const MAX_BACKUPS = 50;

const COLUMNS = "id, created_at AS createdAt, reason, rows, hidden_rows AS hiddenRows, uploads, release";
const STORED_COLUMNS = `${COLUMNS}, bytes, content, space`;

/** Backups with the same `content` have the same schema, migrations, rows and uploads. */
type StoredBackup = Backup & { bytes: number; content: string; space: string };
type Size = Pick<StoredBackup, "rows" | "hiddenRows" | "uploads" | "bytes">;

/** An import, a restore, a deploy or a rollback makes an `action` backup. Neither kind ever makes room for the other. */
type Kind = "action" | "daily";

export const listBackups = (sql: SqlExecutor, kind: Kind): Promise<Backup[]> =>
  sql.all<Backup>(`SELECT ${COLUMNS} FROM backups WHERE kind = ? ORDER BY id DESC`, kind);

/** Newest first. Without a kind, all of them. */
export const storedBackups = (sql: SqlExecutor, kind?: Kind): Promise<StoredBackup[]> =>
  sql.all(`SELECT ${STORED_COLUMNS} FROM backups WHERE kind = coalesce(?, kind) ORDER BY id DESC`, kind ?? null);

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

export async function measure({ sql, space, schema }: Store): Promise<Size> {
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

const hasSize = (backup: Size, { rows, uploads, bytes }: Size) =>
  backup.rows === rows && backup.uploads === uploads && backup.bytes === bytes;

/** Whether a backup holds just what a store of this size does. */
export const isSameAs = async (backup: StoredBackup, { sql, space }: Store, size: Size): Promise<boolean> =>
  hasSize(backup, size) &&
  shapeOf(await readLedger(sql, backup.space)) === shapeOf(await readLedger(sql, space)) &&
  (await hasRowsOf(sql, backup.space, space)) &&
  (await hasUploadsOf(sql, backup.space, space));

/** That of a backup which is the same as the store, if there is one. */
async function contentOf(store: Store): Promise<string | undefined> {
  const size = await measure(store);
  const tried = new Set<string>();
  for (const backup of await storedBackups(store.sql, "action")) {
    if (tried.has(backup.content)) continue;
    if (await isSameAs(backup, store, size)) return backup.content;
    tried.add(backup.content);
  }
  return undefined;
}

/** Keeps a space that holds the live store's data as a backup, and gives its id. */
export async function addBackup(
  transaction: SqlExecutor,
  live: Store,
  backup: Size & Pick<StoredBackup, "reason" | "content" | "space"> & { kind: Kind },
): Promise<number> {
  const { kind, reason, content, space, rows, hiddenRows, uploads, bytes } = backup;
  await copyLedger(transaction, live.space, space);
  await keepSpace(transaction, space);
  await discardIndexes(transaction, space);
  const added = await transaction.get<{ id: number }>(
    `INSERT INTO backups (created_at, kind, reason, release, content, space, rows, hidden_rows, uploads, bytes)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
    ...[clock.iso(), kind, reason, (await storedServing.get(transaction)) ?? null, content, space],
    ...[rows, hiddenRows, uploads, bytes],
  );
  return added?.id ?? 0;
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
    const backups = await storedBackups(sql, "action");
    const { needless, lost } = chooseDeleted({ ...size, content }, backups, maxBytes * ALWAYS_KEPT, spared);
    return {
      lostIds: lost.map(({ id }) => id),
      confirmations: lost.map(askToDelete),
      async make(transaction, space, reason) {
        for (const backup of [...needless, ...lost]) await deleteBackup(transaction, backup);
        return addBackup(transaction, store, { ...size, kind: "action", reason, content, space });
      },
    };
  };
}

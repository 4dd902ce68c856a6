import { schemaRisks } from "../database/schema-risks.ts";
import { bytesOfRows, hasRowsOf, rowsByTable } from "../database/spaces.ts";
import type { Store } from "../database/store.ts";
import { clock } from "../lib/clock.ts";
import { randomId } from "../lib/digest.ts";
import type { Confirmation } from "../protocol/api.ts";
import { contentsOf } from "../protocol/backups.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Backup, Unconfirmed } from "../protocol/hosting.ts";
import type { SchemaSpec } from "../protocol/manifest.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { deleteCopy, makeCopy } from "./copies.ts";
import { storedServing } from "./releases.ts";
import { hasUploadsOf, measureUploads } from "./uploads.ts";

/** The newest this many always stay. Together, backups hold this many times what the app's rows may. */
const ALWAYS_KEPT = 5;
const MAX_BACKUPS = 50;

const COLUMNS = "id, created_at AS createdAt, reason, rows, hidden_rows AS hiddenRows, uploads, release";

/** Backups with the same `content` have the same schema, rows and uploads. */
type StoredBackup = Backup & { bytes: number; content: string };
type Size = Pick<StoredBackup, "rows" | "hiddenRows" | "uploads" | "bytes">;

export const spaceOfBackup = (id: number): string => `backup:${id}`;

export const listBackups = (sql: SqlExecutor): Promise<Backup[]> =>
  sql.all<Backup>(`SELECT ${COLUMNS} FROM backups ORDER BY id DESC`);

export async function readBackup(sql: SqlExecutor, id: number): Promise<Backup> {
  const found = await sql.get<Backup>(`SELECT ${COLUMNS} FROM backups WHERE id = ?`, id);
  if (!found) throw new ApiError("not_found", "There is no such backup");
  return found;
}

export async function deleteBackup(transaction: SqlExecutor, id: number): Promise<void> {
  await transaction.run("DELETE FROM backups WHERE id = ?", id);
  await deleteCopy(transaction, spaceOfBackup(id));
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

async function contentOf({ sql, space }: Store, size: Size, backups: StoredBackup[]): Promise<string> {
  for (const { id, rows, uploads, bytes, content } of backups) {
    if (rows !== size.rows || uploads !== size.uploads || bytes !== size.bytes) continue;
    const other = spaceOfBackup(id);
    if ((await hasRowsOf(sql, other, space)) && (await hasUploadsOf(sql, other, space))) return content;
  }
  return randomId(8);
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

/**
 * Works out a backup of a store that is inside a transaction, and changes nothing until `make`.
 * `spared` is a backup that must not make room for it.
 */
export async function planBackup(store: Store, spared?: number) {
  const { sql, space, maxBytes = Number.POSITIVE_INFINITY } = store;
  const backups = await sql.all<StoredBackup>(`SELECT ${COLUMNS}, bytes, content FROM backups ORDER BY id DESC`);
  const size = await measure(store);
  const content = await contentOf(store, size, backups);
  const { needless, lost } = chooseDeleted({ ...size, content }, backups, maxBytes * ALWAYS_KEPT, spared);
  return {
    lostIds: lost.map(({ id }) => id),
    confirmations: lost.map(askToDelete),
    /** Gives the backup's id. */
    async make(reason: string): Promise<number> {
      for (const { id } of [...needless, ...lost]) await deleteBackup(sql, id);
      const added = await sql.get<{ id: number }>(
        `INSERT INTO backups (created_at, reason, release, content, rows, hidden_rows, uploads, bytes)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
        ...[clock.iso(), reason, (await storedServing.get(sql)) ?? null, content],
        ...[size.rows, size.hiddenRows, size.uploads, size.bytes],
      );
      const id = added?.id ?? 0;
      await makeCopy(sql, space, spaceOfBackup(id));
      return id;
    },
  };
}

/** Where a schema puts rows at risk, waits for a person's word and then makes a backup. */
export async function backUpForSchema(
  store: Store,
  schema: SchemaSpec,
  reason: string,
  confirmed: string[],
): Promise<{ backup?: number } | Unconfirmed> {
  const risks = await schemaRisks(store, schema);
  if (risks.length === 0) return {};
  const plan = await planBackup(store);
  const confirmations = [...risks, ...plan.confirmations];
  return confirmations.every(({ id }) => confirmed.includes(id))
    ? { backup: await plan.make(reason) }
    : { confirmations };
}

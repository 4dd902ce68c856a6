import { rowsByTable } from "../database/spaces.ts";
import { Store } from "../database/store.ts";
import type { StoredRow } from "../database/table.ts";
import type { Confirmation } from "../protocol/api.ts";
import { KEEP_RELEASE, ROLL_BACK } from "../protocol/backups.ts";
import { ApiError, isApiError } from "../protocol/errors.ts";
import type { Consent, Replaced, Unconfirmed } from "../protocol/hosting.ts";
import { isSameSchema } from "../protocol/manifest.ts";
import { readBackup, spaceOfBackup } from "./backups.ts";
import type { HostedApp } from "./hosted-app.ts";
import { releaseWithSchema } from "./releases.ts";
import { letVisitorsIn, swapIn, withStaged } from "./staging.ts";
import { copyUploads } from "./uploads.ts";

async function* batchesOf(source: Store, table: string): AsyncGenerator<StoredRow[]> {
  for await (const batch of source.batches(source.sql, table)) {
    await letVisitorsIn();
    yield batch.map(({ stored }) => stored);
  }
}

/** The tables and fields in which a backup's rows, as its app saw them, do not fit the live schema. */
async function misfitsIn(source: Store, live: Store): Promise<string[]> {
  if (isSameSchema(source.schema, live.schema)) return [];
  const misfits = new Set<string>();
  for (const table of source.tables) {
    const now = live.tables.find(({ name }) => name === table.name);
    for await (const batch of batchesOf(source, table.name)) {
      if (!now) {
        misfits.add(table.name);
        break;
      }
      for (const field of batch.flatMap((stored) => now.misfitsOf(table.present(stored))))
        misfits.add(`${table.name}.${field}`);
    }
  }
  return [...misfits];
}

function askAboutSchema(app: HostedApp, backup: number, misfits: string[], release: number | undefined): Confirmation {
  const cause = `Backup ${backup} was made under another schema, and the app would not read ${misfits.join(", ")} as it did then.`;
  if (release === undefined) {
    const remedy =
      "No release with that schema is kept. The values stay stored, and show once a deploy declares them again.";
    return { id: KEEP_RELEASE, message: `${cause} ${remedy}` };
  }
  const effect = app.build ? "Visitors get its code at once." : "That puts the app online again.";
  return {
    id: ROLL_BACK + release,
    message: `${cause} Roll back to release ${release}, which has that schema. ${effect}`,
  };
}

/** Copies every row, hidden ones too, and every upload. */
async function stage(source: Store, staged: Store): Promise<void> {
  const { sql, space } = source;
  for (const name of (await rowsByTable(sql, space)).keys()) {
    // Another schema may have other defaults, so the row takes along those that it was read with.
    const table = isSameSchema(source.schema, staged.schema)
      ? undefined
      : source.tables.find((known) => known.name === name);
    for await (const batch of batchesOf(source, name)) {
      await staged.transact(async (transaction, changes) => {
        for (const stored of batch)
          await staged.add(transaction, changes, name, { ...table?.present(stored), ...stored });
      });
    }
  }
  await sql.transaction((transaction) => copyUploads(transaction, space, staged.space));
}

/** Gives an app a backup's data. Where its schema would not show them as they were, it offers to roll back as well. */
export async function restoreBackup(app: HostedApp, id: number, consent: Consent): Promise<Replaced | Unconfirmed> {
  const { sql, store } = app;
  const backup = await readBackup(sql, id);
  const source = await Store.open(sql, spaceOfBackup(id));
  const misfits = consent.confirm.includes(KEEP_RELEASE) ? [] : await misfitsIn(source, store);
  const release = misfits.length > 0 ? await releaseWithSchema(sql, source.schema, backup.release) : undefined;
  const question = misfits.length > 0 && askAboutSchema(app, id, misfits, release);
  if (question && !consent.confirm.includes(question.id)) return { confirmations: [question] };

  return withStaged(store, release === undefined ? store.schema : source.schema, async (staged) => {
    await stage(source, staged).catch((error) => {
      throw isApiError(error) ? new ApiError("bad_request", `Nothing was restored: ${error.message}`) : error;
    });
    return app.replaceData(async (current) => {
      // One that was deleted meanwhile is staged only in part.
      await readBackup(current.sql, id);
      return swapIn(current, staged, { reason: `Before restoring backup ${id}`, consent, source: id });
    }, release);
  });
}

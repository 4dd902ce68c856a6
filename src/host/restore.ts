import { rowsIn } from "../database/batches.ts";
import { Store } from "../database/store.ts";
import type { StoredRow } from "../database/table.ts";
import type { Confirmation } from "../protocol/api.ts";
import { KEEP_RELEASE, ROLL_BACK } from "../protocol/backups.ts";
import { ApiError, isApiError } from "../protocol/errors.ts";
import type { Consent, Replaced, Unconfirmed } from "../protocol/hosting.ts";
import { isSameSchema, type SchemaSpec } from "../protocol/manifest.ts";
import { readBackup } from "./backups.ts";
import type { HostedApp } from "./hosted-app.ts";
import { releaseWithSchema } from "./releases.ts";
import { replaceData } from "./switching.ts";
import { copyUploads } from "./uploads.ts";

/** The tables and fields in which a backup's rows, as its app saw them, do not fit the live schema. */
async function misfitsIn(source: Store, live: Store): Promise<string[]> {
  if (isSameSchema(source.schema, live.schema)) return [];
  const misfits = new Set<string>();
  for (const table of source.tables) {
    const now = live.tables.find(({ name }) => name === table.name);
    for await (const batch of rowsIn(source.sql, source.space, table.name)) {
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

/** Another schema may have other defaults, so a row takes along those that it was read with. */
function converterTo(schema: SchemaSpec, source: Store): (table: string, row: StoredRow) => StoredRow {
  const tables = new Map(isSameSchema(source.schema, schema) ? [] : source.tables.map((table) => [table.name, table]));
  return (table, row) => ({ ...tables.get(table)?.present(row), ...row });
}

/** Gives an app a backup's data. Where its schema would not show them as they were, it offers to roll back as well. */
export function restoreBackup(app: HostedApp, id: number, consent: Consent): Promise<Replaced | Unconfirmed> {
  const { sql, store, data } = app;
  return data.alone(async () => {
    const backup = await readBackup(sql, id);
    const source = await Store.open(sql, backup.space);
    const misfits = consent.confirm.includes(KEEP_RELEASE) ? [] : await misfitsIn(source, store);
    const release = misfits.length > 0 ? await releaseWithSchema(sql, source.schema, backup.release) : undefined;
    const question = misfits.length > 0 && askAboutSchema(app, id, misfits, release);
    if (question && !consent.confirm.includes(question.id)) return { confirmations: [question] };

    const { schema } = release === undefined ? store : source;
    const plan = { name: "restore", source: source.space, schema, convert: converterTo(schema, source) };
    return data.withAside(plan, async (aside) => {
      await aside.catchUp().catch((error) => {
        throw isApiError(error) ? new ApiError("bad_request", `Nothing was restored: ${error.message}`) : error;
      });
      await copyUploads(sql, source.space, aside.store.space);
      const reason = `Before restoring backup ${id}`;
      return replaceData(app, aside.store, { reason, consent, spared: id, release });
    });
  });
}

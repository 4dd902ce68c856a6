import type { Confirmation } from "../protocol/api.ts";
import { ApiError, messageOf } from "../protocol/errors.ts";
import { type Consent, KEEP_RELEASE, type Replaced, ROLL_BACK, type Unconfirmed } from "../protocol/hosting.ts";
import { schemaRisks } from "../runtime/schema-risks.ts";
import { rowsByTable } from "../runtime/spaces.ts";
import { Store } from "../runtime/store.ts";
import { readBackup, spaceOfBackup } from "./backups.ts";
import type { HostedApp } from "./hosted-app.ts";
import { releaseWithSchema } from "./releases.ts";
import { swapIn, withStaged } from "./staging.ts";
import { copyUploads } from "./uploads.ts";

function askAboutSchema(backup: number, risks: Confirmation[], release: number | undefined): Confirmation {
  const names = [...new Set(risks.map(({ id }) => id.split(":")[1]))].join(", ");
  const cause = `Backup ${backup} was made under another schema, and the app would not read ${names} as it did then.`;
  if (release !== undefined)
    return {
      id: ROLL_BACK + release,
      message: `${cause} Roll back to release ${release} with it, which has that schema.`,
    };
  const remedy =
    "No release with that schema is kept. The values stay stored, and show once a deploy declares them again.";
  return { id: KEEP_RELEASE, message: `${cause} ${remedy}` };
}

/** Copies every row, hidden ones too, and every upload. */
async function stage(source: Store, staged: Store): Promise<void> {
  const { sql, space } = source;
  const isSameSchema = JSON.stringify(source.schema) === JSON.stringify(staged.schema);
  for (const name of (await rowsByTable(sql, space)).keys()) {
    // Another schema may have other defaults, so the row takes along those that it was read with.
    const table = isSameSchema ? undefined : source.tables.find((known) => known.name === name);
    for await (const batch of source.batches(sql, name)) {
      await staged.transact(async (transaction, changes) => {
        for (const { stored } of batch)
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
  const risks = consent.confirm.includes(KEEP_RELEASE) ? [] : await schemaRisks(source, store.schema);
  const release = risks.length > 0 ? await releaseWithSchema(sql, source.schema, backup.release) : undefined;
  const question = risks.length > 0 && askAboutSchema(id, risks, release);
  if (question && !consent.confirm.includes(question.id)) return { confirmations: [question] };

  return withStaged(store, release === undefined ? store.schema : source.schema, async (staged) => {
    await stage(source, staged).catch((error) => {
      throw new ApiError("bad_request", `Nothing was restored: ${messageOf(error)}`);
    });
    return app.replaceData(async (current) => {
      // One that was deleted meanwhile is staged only in part.
      await readBackup(current.sql, id);
      return swapIn(current, staged, { reason: `Before restoring backup ${id}`, consent, source: id });
    }, release);
  });
}

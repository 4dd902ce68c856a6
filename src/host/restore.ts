import { rowsIn } from "../database/batches.ts";
import { Store } from "../database/store.ts";
import type { StoredRow, Table } from "../database/table.ts";
import type { Confirmation } from "../protocol/api.ts";
import { KEEP_RELEASE, ROLL_BACK } from "../protocol/backups.ts";
import type { Row } from "../protocol/database.ts";
import { ApiError, isApiError } from "../protocol/errors.ts";
import type { Consent, Replaced, Unconfirmed } from "../protocol/hosting.ts";
import { isSameSchema, type SchemaSpec } from "../protocol/manifest.ts";
import { isMigrationError, type Migrated, type Migrator, subjectOf } from "../runtime/migrator.ts";
import { readBackup } from "./backups.ts";
import type { HostedApp } from "./hosted-app.ts";
import { type Arrival, arrivalOf, destinationOf } from "./migrations/arrival.ts";
import { readLedger, shapeOf } from "./migrations/ledger.ts";
import { carriedIn } from "./migrations/tally.ts";
import { releaseWithSchema } from "./releases.ts";
import { replaceData } from "./switching.ts";
import { copyUploads } from "./uploads.ts";

const migrate = (migrator: Migrator, name: string, table: Table | undefined, rows: StoredRow[]) =>
  migrator.migrate(
    name,
    rows.map((row) => subjectOf(table, row)),
  );

/** A row as its app saw it, with what migrations have set and without what they have carried over. */
function seenAfter(migrated: Migrated, old: Table, now: Table): Row {
  const { row, effects } = migrated;
  const seen = old.present(effects[0]?.stored ?? row);
  for (const name of carriedIn(migrated, now).keys()) delete seen[name];
  for (const name of effects.flatMap(({ patch }) => Object.keys(patch))) {
    const value = row[name] ?? null;
    if (value === null || !now.field(name)) delete seen[name];
    else seen[name] = value;
  }
  return seen;
}

/** The tables and fields in which a backup's rows, as its app saw them and once migrated, do not fit the live schema. */
async function misfitsIn(source: Store, live: Store, migrator: Migrator | undefined): Promise<string[]> {
  if (isSameSchema(source.schema, live.schema) && !migrator) return [];
  const misfits = new Set<string>();
  for (const table of source.tables) {
    const now = live.tables.find(({ name }) => name === table.name);
    for await (const batch of rowsIn(source.sql, source.space, table.name)) {
      if (!now) {
        misfits.add(table.name);
        break;
      }
      const seen = migrator?.changes(table.name)
        ? (await migrate(migrator, table.name, table, batch)).map((migrated) => seenAfter(migrated, table, now))
        : batch.map((stored) => table.present(stored));
      for (const field of seen.flatMap((row) => now.misfitsOf(row))) misfits.add(`${table.name}.${field}`);
    }
  }
  return [...misfits];
}

/** Why the live release would not show a backup's rows as they were, if it would not. */
async function troubleWith(id: number, source: Store, live: Store, arrival: Arrival): Promise<string | undefined> {
  try {
    const misfits = await misfitsIn(source, live, arrival.migrator);
    if (misfits.length > 0)
      return `Backup ${id} was made under another schema, and the app would not read ${misfits.join(", ")} as it did then.`;
  } catch (error) {
    if (isMigrationError(error)) return `Backup ${id} cannot be migrated. ${error.message}.`;
    throw error;
  }
  return (await arrival.doubtsAbout(source.space)).map(({ message }) => message).join(" ") || undefined;
}

function askAboutSchema(app: HostedApp, cause: string, release: number | undefined): Confirmation {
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
function converterTo(schema: SchemaSpec, source: Store, migrator: Migrator | undefined) {
  const tables = new Map(source.tables.map((table) => [table.name, table]));
  const isSame = isSameSchema(source.schema, schema);
  return async (name: string, stored: StoredRow[]): Promise<StoredRow[]> => {
    const table = tables.get(name);
    const rows = migrator?.changes(name)
      ? (await migrate(migrator, name, table, stored)).map(({ row }) => row)
      : stored;
    return isSame ? rows : rows.map((row) => ({ ...table?.present(row), ...row }));
  };
}

/**
 * Gives an app a backup's data, with the migrations that those lack. Where its schema would not show them as they were, it
 * offers to roll back as well.
 */
export function restoreBackup(app: HostedApp, id: number, consent: Consent): Promise<Replaced | Unconfirmed> {
  const { sql, store, data } = app;
  return data.alone(async () => {
    const backup = await readBackup(sql, id);
    const source = await Store.open(sql, backup.space);
    const had = await readLedger(sql, backup.space);
    const live = await destinationOf(app);
    let arrival = arrivalOf(app, had, live);

    // That is how a migration is undone, so it is taken even where the rows could be migrated again.
    const goesBack = consent.confirm.includes(ROLL_BACK + backup.release) && shapeOf(had) !== shapeOf(live.known);
    const trouble =
      !goesBack && !consent.confirm.includes(KEEP_RELEASE) && (await troubleWith(id, source, store, arrival));
    const release = goesBack || trouble ? await releaseWithSchema(sql, source.schema, backup.release) : undefined;
    const question = trouble && askAboutSchema(app, trouble, release);
    if (question && !consent.confirm.includes(question.id)) return { confirmations: [question] };

    if (release !== undefined) arrival = arrivalOf(app, had, await destinationOf(app, release));
    const { migrator, ledger } = arrival;
    const { schema } = release === undefined ? store : source;
    // A copy that a crash cut short is taken up only with the same migrations.
    const plan = {
      name: `restore ${shapeOf(ledger)}`,
      source: source.space,
      schema,
      convert: converterTo(schema, source, migrator),
    };
    return data.withAside(plan, async (aside) => {
      await aside.catchUp().catch((error) => {
        throw isApiError(error) ? new ApiError("bad_request", `Nothing was restored: ${error.message}`) : error;
      });
      await copyUploads(sql, source.space, aside.store.space);
      const reason = `Before restoring backup ${id}`;
      const migrated = await arrival.migratedIn(source.space);
      return replaceData(app, aside.store, { by: "restore", reason, consent, ledger, migrated, spared: id, release });
    });
  });
}

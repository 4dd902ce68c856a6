import { countRisks } from "../../database/schema-risks.ts";
import type { StoredRow } from "../../database/table.ts";
import { sha256Hex } from "../../lib/digest.ts";
import { clip } from "../../lib/words.ts";
import type { Confirmation } from "../../protocol/api.ts";
import type { Switched } from "../../protocol/hosting.ts";
import { type Step, subjectOf } from "../../runtime/migrator.ts";
import { type BackupPlan, backupPlanner } from "../backups.ts";
import type { HostedApp } from "../hosted-app.ts";
import { type Planned, probe, storeRelease, switchTo, unconfirmedOf } from "../switch-steps.ts";
import { Tally } from "./tally.ts";

export interface Change {
  /** Of the backup that it makes, unless it migrates. */
  reason: string;
  confirmed: string[];
  /** What a person must confirm, whatever the rows hold. */
  questions: Confirmation[];
}

/**
 * Migrates a copy of the live rows while the old release goes on writing to them, and then serves the copy. The space
 * that was live is the backup.
 */
export function switchMigrating(app: HostedApp, incoming: Planned, steps: Step[], change: Change): Promise<Switched> {
  const { store, data } = app;
  const { build } = incoming;
  const { schema, migrations } = build.manifest;
  const reason = clip(`Before migrating: ${steps.map(({ name }) => name).join(", ")}`, 200);
  const migrator = app.migratorOf(build, steps);
  const risks = countRisks(store, schema);
  const tally = new Tally(store, store.under(schema), steps, risks);
  // A person agrees to the samples that they saw, and the files may have changed since.
  const hash = sha256Hex(JSON.stringify(steps.map(({ name }) => [name, migrations?.[name]]))).slice(0, 8);

  async function convert(table: string, rows: StoredRow[], isAgain: boolean): Promise<StoredRow[]> {
    const old = migrator.changes(table) ? store.tables.find(({ name }) => name === table) : undefined;
    const subjects = rows.map((row) => subjectOf(old, row));
    const migrated = await migrator.migrate(table, subjects);
    for (const one of migrated) tally.add(table, one, isAgain);
    return migrated.map(({ row }) => row);
  }
  function askFor({ confirmations }: BackupPlan) {
    const changes = tally.changes.map(({ id, message }) => ({ id: `${id}:${hash}`, message }));
    // An id without the hash is for whichever migration there is.
    const confirmed = change.confirmed.flatMap((id) => [id, `${id}:${hash}`]);
    const unconfirmed = unconfirmedOf([...change.questions, ...changes, ...risks.found(), ...confirmations], confirmed);
    return unconfirmed && { ...unconfirmed, migrations: tally.reports };
  }

  return data.withAside({ source: store.space, schema, convert }, async (aside) => {
    const planBackup = await backupPlanner(data);
    await aside.catchUp();
    const unconfirmed = await store.turn(async () => {
      await aside.catchUp();
      // Now, so that nobody confirms a deploy that must fail.
      await aside.store.checkUnique();
      return askFor(await planBackup());
    });
    if (unconfirmed) return unconfirmed;
    await probe(app, aside.store, build, () => aside.catchUp());
    await aside.catchUp();
    return store.turn(async () => {
      await aside.catchUp();
      const plan = await planBackup();
      return (
        askFor(plan) ??
        switchTo(app, aside.store, build, async (transaction, left) => ({
          backup: await plan.make(transaction, left, reason),
          release: await storeRelease(app, transaction, incoming, aside.store.space),
          migrations: tally.reports,
        }))
      );
    });
  });
}

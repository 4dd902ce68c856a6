// Going back over a migration: to a release that does not declare one which the live rows have had.
import type { Confirmation } from "../../protocol/api.ts";
import { storedBackups } from "../backups.ts";
import type { HostedApp } from "../hosted-app.ts";
import { listReleases } from "../releases.ts";
import type { Incoming } from "../switch-steps.ts";
import { type Ledger, predates, type Ran, readLedger } from "./ledger.ts";
import { ledgerAfter, type Plan } from "./plan.ts";

/** More than an app keeps. */
const MAX_LISTED_RELEASES = 200;

/** The newest backup whose rows have not had a migration, with the release that served them. */
async function backupBefore({ sql }: HostedApp, name: string): Promise<Confirmation["backup"]> {
  for (const { id, release, space } of await storedBackups(sql)) {
    const ledger = await readLedger(sql, space);
    if (release !== null && !ledger.some((ran) => ran.name === name)) return { id, release };
  }
  return undefined;
}

export async function crossingQuestions(app: HostedApp, incoming: Incoming, plan: Plan): Promise<Confirmation[]> {
  const crossed = plan.undeclared.filter(
    (ran) =>
      !ran.marksNewRows &&
      (!ran.isRemoved || predates(incoming.stored, ran)) &&
      Object.hasOwn(incoming.build.manifest.schema, ran.table),
  );
  const questions: Confirmation[] = [];
  for (const ran of crossed) {
    const id = `without-migration:${ran.name}`;
    const code =
      incoming.stored === undefined ? "this code no longer has it" : `release ${incoming.stored} does not have it`;
    const cause = `The migration ${ran.name} has run on ${ran.table}, and ${code}. The rows stay as it left them.`;
    if (incoming.stored === undefined) {
      const renamed = plan.steps.find(({ table }) => table === ran.table);
      const twice = renamed ? ` If ${renamed.name} is the same migration, give it its old name, or it runs twice.` : "";
      questions.push({ id, message: `${cause} Backups and exports from before it can no longer be migrated.${twice}` });
      continue;
    }
    const backup = await backupBefore(app, ran.name);
    const offer = backup
      ? `Backup ${backup.id} has the rows from before it, and can be restored with release ${backup.release}.`
      : "No backup from before it is kept.";
    questions.push({ id, message: `${cause} ${offer}`, backup });
  }
  return questions;
}

/** Gives the live ledger as it is to be under the incoming release, once that has its number. */
export async function nextLedger(app: HostedApp, incoming: Incoming, plan: Plan): Promise<(release: number) => Ledger> {
  const twins = (await listReleases(app.sql)).filter(({ build }) => build === incoming.build.capsule.hash);
  // A new release without a migration has only tidied it away, unless it follows an old release or is a copy of one.
  const isOld = (ran: Ran) =>
    incoming.stored === undefined && (ran.marksNewRows || twins.some(({ id }) => predates(id, ran)));
  return (release) => {
    const undeclared = plan.undeclared.map((ran) =>
      isOld(ran) ? { ...ran, alsoBefore: [...(ran.alsoBefore ?? []), release].slice(-MAX_LISTED_RELEASES) } : ran,
    );
    return ledgerAfter({ ...plan, undeclared }, release);
  };
}

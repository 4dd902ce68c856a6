import { withSchemaRisks } from "../database/schema-risks.ts";
import { discardSpace, rowsByTable } from "../database/spaces.ts";
import type { Store } from "../database/store.ts";
import type { StoredRow } from "../database/table.ts";
import type { Confirmation } from "../protocol/api.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Consent, Replaced, Switched, Unconfirmed } from "../protocol/hosting.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { type BackupPlan, backupPlanner } from "./backups.ts";
import { droppedJobQuestions } from "./dropped-jobs.ts";
import type { HostedApp } from "./hosted-app.ts";
import { crossingQuestions, nextLedger } from "./migrations/crossing.ts";
import { type Ledger, readLedger, writeLedger } from "./migrations/ledger.ts";
import { declaredIn, misorderIn, notesOn, planMigrations } from "./migrations/plan.ts";
import { isCurrent, previewConverter } from "./migrations/preview.ts";
import { type Change, switchMigrating } from "./migrations/switch.ts";
import { checkRelease } from "./release-check.ts";
import { listReleases, requireRelease } from "./releases.ts";
import { type Incoming, type Planned, probe, storeRelease, switchTo, unconfirmedOf } from "./switch-steps.ts";
import { copyUploads } from "./uploads.ts";

// Every change to all of an app's data has two parts. The long one prepares a store beside the live one, in batches, while
// the app goes on serving. The short one takes the writers' turn, and switches in one transaction that touches no row.

/** Its seed writes, so it is tried on a copy, of which a failure leaves nothing. */
function switchToFirst(app: HostedApp, incoming: Planned): Promise<Switched> {
  const { build } = incoming;
  const plan = {
    source: app.store.space,
    schema: build.manifest.schema,
    convert: (_: string, rows: StoredRow[]) => rows,
  };
  return app.data.withAside(plan, async (aside) => {
    await aside.catchUp();
    await checkRelease(app.capsuleOn(aside.store, build), { isFirst: true });
    return app.store.turn(() =>
      switchTo(app, aside.store, build, async (transaction, left) => {
        await discardSpace(transaction, left);
        return { release: await storeRelease(app, transaction, incoming, aside.store.space) };
      }),
    );
  });
}

/** Makes a backup in the switch's transaction, and gives its id. */
type BackUp = (transaction: SqlExecutor) => Promise<number>;

interface Safeguard {
  /** The last of the long work. */
  prepare?(): Promise<void>;
  /** Has the last word, in the turn of the switch. */
  decide?(): Promise<Unconfirmed | BackUp | undefined>;
}

/** Gives the live rows a build's schema, where they are. */
async function switchInPlace(
  app: HostedApp,
  incoming: Planned,
  { prepare, decide }: Safeguard = {},
): Promise<Switched> {
  const { sql, store } = app;
  const { build } = incoming;
  const next = store.under(build.manifest.schema);
  try {
    await next.buildIndexes();
    if (app.isLive) await probe(app, next, build);
    await prepare?.();
    return await store.turn(async () => {
      // A row that was written meanwhile may be too long for one of them.
      await next.buildIndexes();
      const backUp = await decide?.();
      if (typeof backUp === "object") return backUp;
      return switchTo(app, next, build, async (transaction) => {
        const backup = backUp && { backup: await backUp(transaction) };
        return { ...backup, release: await storeRelease(app, transaction, incoming, next.space) };
      });
    });
  } finally {
    await sql.transaction((transaction) => store.discardOtherIndexes(transaction));
  }
}

/** Where the schema puts rows at risk, waits for a person's word and makes a backup. */
function switchWithCare(
  app: HostedApp,
  incoming: Planned,
  { reason, confirmed, questions }: Change,
): Promise<Switched> {
  const { sql, store, data } = app;
  return withSchemaRisks(store, incoming.build.manifest.schema, async (risks) => {
    const found = () => [...questions, ...risks.found()];
    // A risk that only a later write brings about needs no backup unless it is confirmed already.
    if (found().length === 0 && !risks.possible.some((id) => confirmed.includes(id)))
      return switchInPlace(app, incoming, { decide: async () => unconfirmedOf(found(), confirmed) });

    const planBackup = await backupPlanner(data);
    const askFor = ({ confirmations }: BackupPlan) =>
      found().length > 0 ? unconfirmedOf([...found(), ...confirmations], confirmed) : undefined;
    const unconfirmed = askFor(await planBackup());
    if (unconfirmed) return unconfirmed;

    return data.withAside({ name: "backup", source: store.space, schema: store.schema }, async (copy) => {
      return switchInPlace(app, incoming, {
        prepare: () => copy.catchUp(),
        async decide() {
          if (found().length === 0) return undefined;
          await copy.catchUp();
          await copyUploads(sql, store.space, copy.store.space);
          const plan = await planBackup();
          return askFor(plan) ?? ((transaction) => plan.make(transaction, copy.store.space, reason));
        },
      });
    });
  });
}

/** Preview takes any schema, and keeps no backup. Only a migration that fails stops it. */
async function switchPreview(app: HostedApp, incoming: Incoming, ledger: Ledger): Promise<Switched> {
  const { store, data } = app;
  const { build } = incoming;
  const planned = { ...incoming, ledgerAs: () => declaredIn(build.manifest) };
  if (isCurrent(ledger, build)) return switchInPlace(app, planned);
  const convert = previewConverter(app, ledger, build, store);
  return data.withAside({ source: store.space, schema: build.manifest.schema, convert }, async (aside) => {
    await aside.catchUp();
    return store.turn(async () => {
      await aside.catchUp();
      return switchTo(app, aside.store, build, async (transaction, left) => {
        await discardSpace(transaction, left);
        return { release: await storeRelease(app, transaction, planned, aside.store.space) };
      });
    });
  });
}

async function switchLive(
  app: HostedApp,
  incoming: Incoming,
  ledger: Ledger,
  asked: Omit<Change, "questions">,
): Promise<Switched> {
  const { build, stored } = incoming;
  const plan = planMigrations(ledger, build.manifest);
  const planned = { ...incoming, ledgerAs: await nextLedger(app, incoming, plan) };
  // Its seed writes rows of the new shape, so there is nothing to migrate.
  if ((await listReleases(app.sql)).length === 0) return switchToFirst(app, planned);

  const misorder = stored === undefined && misorderIn(plan, ledger);
  if (misorder) throw new ApiError("refused", misorder);
  const questions = await crossingQuestions(app, incoming, plan);
  const switched =
    plan.steps.length > 0
      ? await switchMigrating(app, planned, plan.steps, { ...asked, questions })
      : await switchWithCare(app, planned, { ...asked, questions });
  const notes = notesOn(plan);
  return "release" in switched && notes.length > 0 ? { ...switched, notes } : switched;
}

/** Visitors get the old release or a working new one. `reason` is that of a backup. */
export function switchRelease(
  app: HostedApp,
  incoming: Incoming,
  reason: string,
  confirmed: string[],
): Promise<Switched> {
  return app.data.alone(async () => {
    const ledger = await readLedger(app.sql, app.store.space);
    return app.isLive ? switchLive(app, incoming, ledger, { reason, confirmed }) : switchPreview(app, incoming, ledger);
  });
}

interface Replacement {
  by: "import" | "restore";
  /** Of the backup that it makes. */
  reason: string;
  consent: Consent;
  /** Of the new rows. */
  ledger: Ledger;
  /** The migrations that were run on them. */
  migrated: string[];
  /** What else a caller who wants to be asked must confirm. */
  risks?(): Promise<Confirmation[]>;
  /** The backup that the data came from. */
  spared?: number;
  /** The release to roll back to, in the same transaction. */
  release?: number;
}

/** Gives the app a store that was filled aside. The space that was live becomes a backup. Call it in `data.alone`. */
export async function replaceData(
  app: HostedApp,
  next: Store,
  replacement: Replacement,
): Promise<Replaced | Unconfirmed> {
  const { by, reason, consent, ledger, migrated, risks, spared, release: stored } = replacement;
  await next.checkUnique();
  const build = stored === undefined ? undefined : await requireRelease(app.sql, stored);
  const aboutJobs = build && unconfirmedOf(await droppedJobQuestions(app, build.manifest), consent.confirm);
  if (aboutJobs) return aboutJobs;
  if (build) await checkRelease(app.capsuleOn(next, build), { isFirst: false });
  const rows = [...(await rowsByTable(app.sql, next.space)).values()].reduce((sum, count) => sum + count, 0);
  const planBackup = await backupPlanner(app.data, spared);
  return app.store.turn(async () => {
    const { confirmations, lostIds, make } = await planBackup();
    const unconfirmed = consent.ask && unconfirmedOf([...((await risks?.()) ?? []), ...confirmations], consent.confirm);
    if (unconfirmed) return unconfirmed;
    await writeLedger(app.sql, next.space, ledger);
    const planned = build && { build, stored, ledgerAs: () => ledger };
    return switchTo(app, next, build, async (transaction, left) => {
      await app.jobs.pauseWith(transaction, by, build?.manifest);
      const backup = await make(transaction, left, reason);
      if (spared !== undefined) await app.payments.noteRestore(transaction, spared);
      return {
        rows,
        backup,
        migrated: migrated.length > 0 ? migrated : undefined,
        deletedBackups: lostIds.length > 0 ? lostIds : undefined,
        release: planned && (await storeRelease(app, transaction, planned, next.space)),
      };
    });
  });
}

/** Gives the app the rows that `fill` writes in its build's shape, or none, and keeps no backup. */
export function replaceRows(app: HostedApp, fill?: (store: Store) => Promise<void>): Promise<void> {
  const { store, data } = app;
  return data.alone(() =>
    data.withAside({ schema: store.schema }, async ({ store: next }) => {
      await fill?.(next);
      await writeLedger(app.sql, next.space, declaredIn(app.build?.manifest));
      await store.turn(() => switchTo(app, next, undefined, discardSpace));
    }),
  );
}

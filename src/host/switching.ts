import { withSchemaRisks } from "../database/schema-risks.ts";
import { discardSpace, rowsByTable } from "../database/spaces.ts";
import type { Store } from "../database/store.ts";
import type { StoredRow } from "../database/table.ts";
import type { Confirmation } from "../protocol/api.ts";
import type { Consent, Release, Replaced, Switched, Unconfirmed } from "../protocol/hosting.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { type BackupPlan, backupPlanner } from "./backups.ts";
import type { HostedApp } from "./hosted-app.ts";
import { checkRelease } from "./release-check.ts";
import { addRelease, type Build, listReleases, requireRelease, storedServing } from "./releases.ts";
import { copyUploads } from "./uploads.ts";

// Every change to all of an app's data has two parts. The long one prepares a store beside the live one, in batches, while
// the app goes on serving. The short one takes the writers' turn, and switches in one transaction that touches no row.

const KEPT_LIVE_RELEASES = 50;

/** `stored` is its number when it is a release already. */
interface Incoming {
  build: Build;
  stored: number | undefined;
}

const unconfirmedOf = (confirmations: Confirmation[], confirmed: string[]): Unconfirmed | undefined =>
  confirmations.every(({ id }) => confirmed.includes(id)) ? undefined : { confirmations };

async function storeRelease(app: HostedApp, transaction: SqlExecutor, { build, stored }: Incoming): Promise<Release> {
  const id = stored ?? (await addRelease(transaction, build, app.isLive ? KEPT_LIVE_RELEASES : 1));
  await storedServing.set(transaction, id);
  const release = (await listReleases(transaction)).find(({ current }) => current);
  if (!release) throw new Error("The release was not stored");
  return release;
}

/**
 * Gives the app `next`, and with it a build. The caller has the turn. `work` shares the transaction, and is given the
 * space that was live.
 */
async function switchTo<T>(
  app: HostedApp,
  next: Store,
  build: Build | undefined,
  work: (transaction: SqlExecutor, left: string) => Promise<T>,
): Promise<T> {
  const { sql, space } = app.store;
  const before = app.build;
  if (next.space !== space) await copyUploads(sql, space, next.space);
  const done = await sql.transaction(async (transaction) => {
    const result = await work(transaction, space);
    await app.data.switchTo(transaction, next);
    if (build) app.serve(build);
    return result;
  });
  await app.announce(before);
  if (next.space !== space) app.sockets.watches.invalidate();
  return done;
}

/** It holds no lock, so its queries may see half of a write. A failure while the app wrote is tried again in a turn. */
async function probe(app: HostedApp, next: Store, build: Build): Promise<void> {
  const check = () => checkRelease(app.capsuleOn(next, build), { isFirst: false });
  const { version } = app.data;
  try {
    await check();
  } catch (error) {
    if (app.data.version === version) throw error;
    await app.store.turn(check);
  }
}

/** Its seed writes, so it is tried on a copy, of which a failure leaves nothing. */
function switchToFirst(app: HostedApp, incoming: Incoming): Promise<Switched> {
  const { build } = incoming;
  const plan = { source: app.store.space, schema: build.manifest.schema, convert: (_: string, row: StoredRow) => row };
  return app.data.withAside(plan, async (aside) => {
    await aside.catchUp();
    await checkRelease(app.capsuleOn(aside.store, build), { isFirst: true });
    return app.store.turn(() =>
      switchTo(app, aside.store, build, async (transaction, left) => {
        await discardSpace(transaction, left);
        return { release: await storeRelease(app, transaction, incoming) };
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
  incoming: Incoming,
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
        return { ...backup, release: await storeRelease(app, transaction, incoming) };
      });
    });
  } finally {
    await sql.transaction((transaction) => store.discardOtherIndexes(transaction));
  }
}

/** Where the schema puts rows at risk, waits for a person's word and makes a backup. */
function switchWithCare(app: HostedApp, incoming: Incoming, reason: string, confirmed: string[]): Promise<Switched> {
  const { sql, store, data } = app;
  return withSchemaRisks(store, incoming.build.manifest.schema, async ({ possible, found }) => {
    // A risk that only a later write brings about needs no backup unless it is confirmed already.
    if (found().length === 0 && !possible.some((id) => confirmed.includes(id)))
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

/** Visitors get the old release or a working new one. Preview takes any build. `reason` is that of a backup. */
export function switchRelease(
  app: HostedApp,
  incoming: Incoming,
  reason: string,
  confirmed: string[],
): Promise<Switched> {
  return app.data.alone(async () => {
    if (!app.isLive) return switchInPlace(app, incoming);
    const isFirst = (await listReleases(app.sql)).length === 0;
    return isFirst ? switchToFirst(app, incoming) : switchWithCare(app, incoming, reason, confirmed);
  });
}

interface Replacement {
  /** Of the backup that it makes. */
  reason: string;
  consent: Consent;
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
  const { reason, consent, risks, spared, release: stored } = replacement;
  const build = stored === undefined ? undefined : await requireRelease(app.sql, stored);
  if (build) await checkRelease(app.capsuleOn(next, build), { isFirst: false });
  const rows = [...(await rowsByTable(app.sql, next.space)).values()].reduce((sum, count) => sum + count, 0);
  const planBackup = await backupPlanner(app.data, spared);
  return app.store.turn(async () => {
    const { confirmations, lostIds, make } = await planBackup();
    const unconfirmed = consent.ask && unconfirmedOf([...((await risks?.()) ?? []), ...confirmations], consent.confirm);
    if (unconfirmed) return unconfirmed;
    return switchTo(app, next, build, async (transaction, left) => ({
      rows,
      backup: await make(transaction, left, reason),
      deletedBackups: lostIds.length > 0 ? lostIds : undefined,
      release: build && (await storeRelease(app, transaction, { build, stored })),
    }));
  });
}

/** Gives the app the rows that `fill` writes, or none, and keeps no backup. */
export function replaceRows(app: HostedApp, fill?: (store: Store) => Promise<void>): Promise<void> {
  const { store, data } = app;
  return data.alone(() =>
    data.withAside({ schema: store.schema }, async ({ store: next }) => {
      await fill?.(next);
      await store.turn(() => switchTo(app, next, undefined, discardSpace));
    }),
  );
}

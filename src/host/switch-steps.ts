// What every switch is made of: of a release, of all the rows, or of both.
import type { Store } from "../database/store.ts";
import type { Confirmation } from "../protocol/api.ts";
import type { Release, Unconfirmed } from "../protocol/hosting.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import type { HostedApp } from "./hosted-app.ts";
import { type Ledger, owedByNewRows, readLedger, writeLedger } from "./migrations/ledger.ts";
import { checkRelease } from "./release-check.ts";
import { addRelease, type Build, listReleases, storedServing } from "./releases.ts";
import { copyUploads } from "./uploads.ts";

const KEPT_LIVE_RELEASES = 50;

/** `stored` is its number when it is a release already. */
export interface Incoming {
  build: Build;
  stored: number | undefined;
}

export interface Planned extends Incoming {
  /** The ledger of the rows that it is to serve, given its number. It is asked in the switch's transaction. */
  ledgerAs(release: number): Ledger;
}

export const unconfirmedOf = (confirmations: Confirmation[], confirmed: string[]): Unconfirmed | undefined =>
  confirmations.every(({ id }) => confirmed.includes(id)) ? undefined : { confirmations };

/** `space` has the rows that it is to serve. */
export async function storeRelease(
  app: HostedApp,
  transaction: SqlExecutor,
  { build, stored, ledgerAs }: Planned,
  space: string,
): Promise<Release> {
  const id = stored ?? (await addRelease(transaction, build, app.isLive ? KEPT_LIVE_RELEASES : 1));
  await storedServing.set(transaction, id);
  await writeLedger(transaction, space, ledgerAs(id));
  const release = (await listReleases(transaction)).find(({ current }) => current);
  if (!release) throw new Error("The release was not stored");
  return release;
}

/**
 * Gives the app `next`, and with it a build. The caller has the turn. `work` shares the transaction, and is given the
 * space that was live.
 */
export async function switchTo<T>(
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
    const ledger = await readLedger(transaction, next.space);
    await app.data.switchTo(transaction, next);
    app.store.owedByNewRows = owedByNewRows(ledger);
    if (build) app.serve(build);
    return result;
  });
  await app.announce(before);
  if (next.space !== space) app.sockets.watches.invalidate();
  return done;
}

/**
 * It holds no lock, so its queries may see half of a write. A failure while the app wrote is tried again in a turn, where
 * a copy can first `catchUp`.
 */
export async function probe(app: HostedApp, next: Store, build: Build, catchUp?: () => Promise<void>): Promise<void> {
  const check = () => checkRelease(app.capsuleOn(next, build), { isFirst: false });
  const { version } = app.data;
  try {
    await check();
  } catch (error) {
    if (app.data.version === version) throw error;
    await app.store.turn(async () => {
      await catchUp?.();
      await check();
    });
  }
}

import { replaceRows, rowsByTable } from "../database/spaces.ts";
import { Store } from "../database/store.ts";
import { clock } from "../lib/clock.ts";
import type { Confirmation } from "../protocol/api.ts";
import type { Consent, Replaced, Unconfirmed } from "../protocol/hosting.ts";
import type { SchemaSpec } from "../protocol/manifest.ts";
import { planBackup } from "./backups.ts";
import { deleteCopy, temporarySpace } from "./copies.ts";
import { copyUploads } from "./uploads.ts";

// An import or a restore builds its data aside, while the app goes on serving, and then swaps it in at once.

/** SQLite answers without leaving the microtask queue, so the app's visitors get a turn only if long work pauses. */
export const letVisitorsIn = (): Promise<void> => clock.wait(0);

/** Gives `work` an empty store with this schema and the app's limit, and deletes what is left of it afterwards. */
export async function withStaged<T>(app: Store, schema: SchemaSpec, work: (staged: Store) => Promise<T>): Promise<T> {
  const staged = await Store.open(app.sql, temporarySpace(), app.maxBytes);
  try {
    await staged.applySchema(schema);
    return await work(staged);
  } finally {
    await app.sql.transaction((transaction) => deleteCopy(transaction, staged.space));
  }
}

interface Swap {
  /** Of the backup that it makes. */
  reason: string;
  consent: Consent;
  /** What else a caller who wants to be asked must confirm. */
  risks?: Confirmation[];
  /** The backup that the data came from. */
  source?: number;
}

/** Backs up a store that is inside a transaction, and gives it the staged schema, rows and uploads. */
export async function swapIn(store: Store, staged: Store, swap: Swap): Promise<Replaced | Unconfirmed> {
  const { sql, space } = store;
  const { reason, consent, risks = [], source } = swap;
  const plan = await planBackup(store, source);
  const confirmations = [...risks, ...plan.confirmations];
  if (consent.ask && confirmations.some(({ id }) => !consent.confirm.includes(id))) return { confirmations };
  const rows = [...(await rowsByTable(sql, staged.space)).values()].reduce((sum, count) => sum + count, 0);
  const backup = await plan.make(reason);
  await replaceRows(sql, staged.space, space);
  await copyUploads(sql, staged.space, space);
  await store.reload(sql);
  return { rows, backup, deletedBackups: plan.lostIds.length > 0 ? plan.lostIds : undefined };
}

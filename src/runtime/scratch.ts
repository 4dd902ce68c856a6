import { randomId } from "../protocol/digest.ts";
import type { Sql } from "../storage/sql.ts";
import { Capsule, type CapsuleCode } from "./capsule.ts";
import { LiveServer } from "./live.ts";
import type { Manifest } from "./manifest.ts";
import { clearSpace, dropSpaces, migrateStores } from "./spaces.ts";
import { Store } from "./store.ts";

/** A capsule on data of its own, which is thrown away. */
export interface Scratch {
  capsule: Capsule;
  live: LiveServer;
  empty(): Promise<void>;
}

/** Call it once as a Session starts. It also removes what a crash left. */
export async function prepareScratch(sql: Sql): Promise<void> {
  await migrateStores(sql);
  await dropSpaces(sql, "*");
}

export async function withScratch<T>(
  sql: Sql,
  code: CapsuleCode,
  manifest: Manifest,
  work: (scratch: Scratch) => Promise<T>,
): Promise<T> {
  const store = await Store.open(sql, randomId(4));
  try {
    await store.applySchema(manifest.schema);
    const live = new LiveServer(() => capsule);
    const capsule: Capsule = new Capsule(code, manifest, store, (changes) => live.watches.invalidate(changes));
    return await work({ capsule, live, empty: () => clearSpace(sql, store.space, false) });
  } finally {
    await clearSpace(sql, store.space, true);
  }
}

import { clearSpace, dropSpaces, migrateStores } from "../database/spaces.ts";
import { Store } from "../database/store.ts";
import { randomId } from "../lib/digest.ts";
import { HEADLESS_ORIGIN } from "../protocol/headless.ts";
import type { Manifest } from "../protocol/manifest.ts";
import { Capsule, type CapsuleCode } from "../runtime/capsule.ts";
import { SocketServer } from "../runtime/socket-server.ts";
import type { Sql } from "../storage/sql.ts";

/** A capsule on data of its own, which is thrown away. */
export interface Scratch {
  capsule: Capsule;
  server: SocketServer;
  empty(): Promise<void>;
}

const appUrl = () => `${HEADLESS_ORIGIN}/`;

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
    const server = new SocketServer(() => capsule);
    const capsule: Capsule = new Capsule({ ...code, appUrl }, manifest, store, (changes) =>
      server.watches.invalidate(changes),
    );
    return await work({ capsule, server, empty: () => clearSpace(sql, store.space, false) });
  } finally {
    await clearSpace(sql, store.space, true);
  }
}

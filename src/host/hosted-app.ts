import { APP_OWNER, type AppGrants, type LogEntry } from "../protocol/app.ts";
import type { CompiledCapsule } from "../protocol/capsule.ts";
import { randomId } from "../protocol/digest.ts";
import { ApiError } from "../protocol/errors.ts";
import { Capsule, type CapsuleCode, describeCapsule } from "../runtime/capsule.ts";
import { clearSpace, Store } from "../runtime/store.ts";
import type { Sql } from "../storage/sql.ts";
import { storedValue } from "../storage/values.ts";
import { appendLog } from "./logs.ts";
import { addRelease, type Build, readRelease } from "./releases.ts";
import { migrateHost } from "./schema.ts";
import { Sockets } from "./sockets.ts";

const KEPT_LIVE_RELEASES = 50;

/** `id` is public. `secret` signs the app's sessions. */
const storedKeys = storedValue<{ id: string; secret: string }>("keys");
const storedGrants = storedValue<AppGrants>("grants");
const storedServing = storedValue<number>("serving");

/** One app in memory: the build that it serves, on its data. */
export class HostedApp {
  readonly sql: Sql;
  readonly store: Store;
  readonly sockets: Sockets;
  readonly isPreview: boolean;
  readonly keys: { id: string; secret: string };
  #grants: AppGrants = { env: {}, allowedHosts: [] };
  #serving: { build: Build; capsule: Capsule } | undefined;

  private constructor(state: DurableObjectState, store: Store, keys: HostedApp["keys"]) {
    this.sql = store.sql;
    this.store = store;
    this.keys = keys;
    this.isPreview = state.id.name?.startsWith("preview:") ?? false;
    this.sockets = new Sockets(state, store.sql, () => this.capsule);
  }

  static async open(state: DurableObjectState, sql: Sql): Promise<HostedApp> {
    await migrateHost(sql);
    const kept = await storedKeys.get(sql);
    const app = new HostedApp(state, await Store.open(sql, "app"), kept ?? { id: randomId(10), secret: randomId(32) });
    if (!kept) await storedKeys.set(sql, app.keys);
    app.#grants = (await storedGrants.get(sql)) ?? app.#grants;
    const build = await readRelease(sql, (await storedServing.get(sql)) ?? 0);
    if (build) app.#serve(build);
    await app.sockets.restore();
    return app;
  }

  get build(): Build | undefined {
    return this.#serving?.build;
  }

  get capsule(): Capsule {
    if (!this.#serving)
      throw new ApiError("not_found", this.isPreview ? "Nothing has been built yet" : "Nothing is deployed here");
    return this.#serving.capsule;
  }

  async setGrants(grants: AppGrants): Promise<void> {
    if (JSON.stringify(grants) === JSON.stringify(this.#grants)) return;
    await storedGrants.set(this.sql, grants);
    this.#grants = grants;
    this.sockets.live.invalidate();
  }

  async activate(capsule: CompiledCapsule): Promise<void> {
    const before = this.build;
    const changed = before?.capsule.hash !== capsule.hash;
    if (changed) {
      const sameServer = before?.capsule.server.hash === capsule.server.hash;
      const manifest = sameServer ? before.manifest : await describeCapsule(this.#codeOf(capsule));
      const build: Build = { format: 1, capsule, manifest };
      await this.store.applySchema(manifest.schema, async (transaction) => {
        await storedServing.set(
          transaction,
          await addRelease(transaction, build, this.isPreview ? 1 : KEPT_LIVE_RELEASES),
        );
      });
      this.#serve(build);
    }
    if (this.isPreview || !before) await this.#seed();
    if (!changed) return;
    this.sockets.refresh();
    this.sockets.live.invalidate();
  }

  async resetData(): Promise<void> {
    await this.sql.transaction((transaction) => clearSpace(transaction, this.store.space, false));
    if (this.#serving) await this.#seed();
    this.sockets.live.invalidate();
  }

  /** A failure is in the log, and does not keep the build from serving. */
  #seed(): Promise<void> {
    return this.capsule.seedIfEmpty(APP_OWNER).catch(() => {});
  }

  #codeOf({ server }: CompiledCapsule): CapsuleCode {
    const onLog = (entry: LogEntry) => void appendLog(this.sql, "server", entry);
    return { owner: this.keys.id, server, grants: () => this.#grants, onLog };
  }

  #serve(build: Build): void {
    const capsule = new Capsule(this.#codeOf(build.capsule), build.manifest, this.store, (changes) =>
      this.sockets.live.invalidate(changes),
    );
    this.#serving = { build, capsule };
  }
}

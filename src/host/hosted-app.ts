import { clearSpace } from "../database/spaces.ts";
import { Store } from "../database/store.ts";
import { clock } from "../lib/clock.ts";
import { randomId } from "../lib/digest.ts";
import { withoutSecrets } from "../lib/redact.ts";
import type { AppAddress } from "../protocol/addresses.ts";
import { APP_OWNER, type AppGrants, type Identity, type LogEntry } from "../protocol/app.ts";
import type { CompiledCapsule } from "../protocol/capsule.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Release, Replaced, Switched, Unconfirmed } from "../protocol/hosting.ts";
import type { Settings } from "../protocol/settings.ts";
import { Capsule, type CapsuleCode, describeCapsule } from "../runtime/capsule.ts";
import { expectedOf } from "../runtime/faults.ts";
import { Governor } from "../sandbox/governor.ts";
import { type Sql, type SqlExecutor, within } from "../storage/sql.ts";
import { storedValue } from "../storage/values.ts";
import { AppAddresses } from "./app-addresses.ts";
import { backUpForSchema } from "./backups.ts";
import { clientPatchOf } from "./client-bundle.ts";
import { deleteTemporaryCopies } from "./copies.ts";
import { appendLog } from "./logs.ts";
import { OwnerPasses } from "./owner-passes.ts";
import { PolledSockets } from "./polled-sockets.ts";
import type { Directory, Ports } from "./ports.ts";
import { Rate } from "./rate.ts";
import { checkRelease } from "./release-check.ts";
import { addRelease, type Build, listReleases, readRelease, storedServing } from "./releases.ts";
import { migrateHost } from "./schema.ts";
import { Sockets } from "./sockets.ts";
import { passUploadsOn } from "./uploads.ts";

const KEPT_LIVE_RELEASES = 50;

/** `id` is public. `secret` signs the app's sessions. */
const storedKeys = storedValue<{ id: string; secret: string }>("keys");
const storedGrants = storedValue<AppGrants>("grants");

/** Work on the app's store, inside a transaction. If it asks for confirmations, it has changed nothing. */
type DataStep<Done> = (store: Store) => Promise<Done | Unconfirmed>;

/** One app in memory: the build that it serves, on its data. */
export class HostedApp {
  readonly sql: Sql;
  readonly store: Store;
  readonly settings: Settings;
  readonly directory: Directory;
  readonly rate: Rate;
  readonly sockets: Sockets;
  readonly addresses: AppAddresses;
  readonly ownerPasses: OwnerPasses;
  readonly isPreview: boolean;
  /** The first label of a Preview's own host. */
  readonly previewLabel: string | undefined;
  /** Set for the copy that the real browser checks. That is served as a live app is, and keeps data as a Preview does. */
  readonly checked: PolledSockets | undefined;
  readonly keys: { id: string; secret: string };
  #grants: AppGrants = { env: {}, allowedHosts: [] };
  #serving: { build: Build; capsule: Capsule } | undefined;

  private constructor({ name, settings, sockets, directory }: Ports, store: Store, keys: HostedApp["keys"]) {
    this.sql = store.sql;
    this.store = store;
    this.keys = keys;
    this.checked = name.startsWith("check:") ? new PolledSockets() : undefined;
    this.settings = this.checked ? { ...settings, APPS_DOMAIN: undefined } : settings;
    this.directory = directory;
    this.isPreview = name.startsWith("preview:");
    this.previewLabel = this.isPreview ? name.replaceAll(":", "--") : undefined;
    this.addresses = new AppAddresses(store.sql, this.settings, directory);
    this.ownerPasses = new OwnerPasses(store.sql, directory.isValid);
    this.rate = new Rate(settings.APP_REQUESTS_PER_MINUTE);
    const limits = { rate: this.rate, maxSockets: settings.APP_MAX_SOCKETS };
    this.sockets = new Sockets(this.checked ?? sockets, store.sql, () => this.capsule, limits);
  }

  static async open(ports: Ports): Promise<HostedApp> {
    const { sql, settings } = ports;
    await migrateHost(sql);
    await deleteTemporaryCopies(sql);
    const kept = await storedKeys.get(sql);
    const store = await Store.open(sql, "app", settings.APP_MAX_DATA_MB * 1_000_000);
    const app = new HostedApp(ports, store, kept ?? { id: randomId(10), secret: randomId(32) });
    if (!kept) await storedKeys.set(sql, app.keys);
    app.#grants = (await storedGrants.get(sql)) ?? app.#grants;
    await app.addresses.load();
    const build = await readRelease(sql, (await storedServing.get(sql)) ?? 0);
    if (build) app.#serve(build);
    await app.sockets.restore();
    return app;
  }

  /** Real people use it, and its data is theirs. */
  get isLive(): boolean {
    return !this.isPreview && !this.checked;
  }

  get build(): Build | undefined {
    return this.#serving?.build;
  }

  get capsule(): Capsule {
    if (!this.#serving)
      throw new ApiError("not_found", this.isPreview ? "Nothing has been built yet" : "Nothing is deployed here");
    return this.#serving.capsule;
  }

  /** The root of `ctx.appUrl`. It is what the project last said, so no visitor can choose it. */
  get appUrl(): string | undefined {
    return this.isPreview ? this.#grants.previewLink : this.addresses.storedSiteUrl;
  }

  async setAddress(address: AppAddress): Promise<void> {
    const before = this.appUrl;
    await this.addresses.set(address);
    if (this.appUrl !== before) this.sockets.watches.invalidate();
  }

  async setGrants(grants: AppGrants): Promise<void> {
    if (JSON.stringify(grants) === JSON.stringify(this.#grants)) return;
    await storedGrants.set(this.sql, grants);
    this.#grants = grants;
    this.sockets.watches.invalidate();
  }

  async activate(capsule: CompiledCapsule, confirmed: string[]): Promise<Switched> {
    const before = this.build;
    const sameServer = before?.capsule.server.hash === capsule.server.hash;
    const manifest = sameServer ? before.manifest : await describeCapsule(this.#codeOf(capsule));
    const current = before?.capsule.hash === capsule.hash ? await storedServing.get(this.sql) : undefined;
    const switched = await this.#switchTo({ format: 2, capsule, manifest }, current, async (store) =>
      this.isLive ? backUpForSchema(store, manifest.schema, "Before a schema change", confirmed) : {},
    );
    if (this.isPreview) await this.#seed();
    return switched;
  }

  async rollBack(release: number, confirmed: string[]): Promise<Switched> {
    const build = await this.#release(release);
    return this.#switchTo(build, release, (store) =>
      backUpForSchema(store, build.manifest.schema, `Before a rollback to release ${release}`, confirmed),
    );
  }

  /** Given a release, it rolls back to it in the same transaction. */
  async replaceData(replace: DataStep<Replaced>, release?: number): Promise<Replaced | Unconfirmed> {
    const replaced = await (release === undefined
      ? this.#alone(async (transaction) => {
          const outcome = await replace(await this.#storeIn(transaction));
          await this.store.reload(transaction);
          return outcome;
        })
      : this.#switchTo(await this.#release(release), release, replace));
    if ("rows" in replaced) this.sockets.watches.invalidate();
    return replaced;
  }

  /** Gives an account the rows and the uploads of the guest who has signed in to it. */
  async upgradeGuest(guestUserId: string, account: Identity): Promise<void> {
    await this.capsule.upgradeGuest(guestUserId, account);
    await passUploadsOn(this.sql, this.store.space, guestUserId, account.userId);
  }

  async takeDown(): Promise<void> {
    await storedServing.delete(this.sql);
    this.#serving = undefined;
    this.sockets.refresh();
    await this.sockets.close();
  }

  async resetData(): Promise<void> {
    await this.#alone((transaction) => clearSpace(transaction, this.store.space, false));
    if (this.#serving) await this.#seed();
    this.sockets.watches.invalidate();
  }

  async #release(num: number): Promise<Build> {
    const build = await readRelease(this.sql, num);
    if (!build) throw new ApiError("not_found", "There is no such release");
    return build;
  }

  /** A transaction, between two mutations. */
  #alone<T>(work: (transaction: SqlExecutor) => Promise<T>): Promise<T> {
    return this.store.turn(() => this.sql.transaction(work));
  }

  #storeIn(transaction: SqlExecutor): Promise<Store> {
    return Store.open(within(transaction), this.store.space, this.store.maxBytes);
  }

  /**
   * `prepare`, the schema change, the probe and the switch are one transaction, so visitors get the old release or a
   * working new one. Preview takes any build. `stored` is the build's number when it is a release already.
   */
  async #switchTo<Done extends object>(
    build: Build,
    stored: number | undefined,
    prepare: DataStep<Done>,
  ): Promise<(Done & { release: Release }) | Unconfirmed> {
    const before = this.build;
    const switched = await this.#alone(async (transaction) => {
      const store = await this.#storeIn(transaction);
      const prepared = await prepare(store);
      if ("confirmations" in prepared) return prepared;
      await store.applySchema(build.manifest.schema);
      if (this.isLive) {
        const isFirst = (await listReleases(transaction)).length === 0;
        await checkRelease(new Capsule(this.#codeOf(build.capsule), build.manifest, store, () => {}), { isFirst });
      }
      const id = stored ?? (await addRelease(transaction, build, this.isLive ? KEPT_LIVE_RELEASES : 1));
      await storedServing.set(transaction, id);
      const release = (await listReleases(transaction)).find(({ current }) => current);
      if (!release) throw new Error("The release was not stored");
      await this.store.reload(transaction);
      if (before?.capsule.hash !== build.capsule.hash) this.#serve(build);
      return { ...prepared, release };
    });
    if (this.build !== before) {
      const patch = this.isPreview && before ? await clientPatchOf(before, build) : undefined;
      this.sockets.refresh(patch);
      if (patch) this.sockets.watches.retryRefused();
      else this.sockets.watches.invalidate();
    }
    return switched;
  }

  /** A failure is in the log, and does not keep the build from serving. */
  #seed(): Promise<void> {
    return this.capsule.seedIfEmpty(APP_OWNER).catch((error) => void expectedOf(error));
  }

  #codeOf({ server }: CompiledCapsule): CapsuleCode {
    const onLog = (entry: LogEntry) => void this.log("server", entry);
    return {
      owner: this.keys.id,
      server,
      grants: () => this.#grants,
      root: () => this.addresses.framedUrl,
      appUrl: () => this.appUrl,
      onLog,
    };
  }

  log(side: "server" | "client", entry: LogEntry): Promise<void> {
    this.sockets.events.tell("log");
    return appendLog(this.sql, side, withoutSecrets(entry, this.#grants.env));
  }

  #serve(build: Build): void {
    const governor = new Governor({
      suspended: (message) => this.log("server", { at: clock.iso(), level: "error", message }),
      resumed: () => this.sockets.watches.retryRefused(),
    });
    const capsule = new Capsule({ ...this.#codeOf(build.capsule), governor }, build.manifest, this.store, (changes) =>
      this.sockets.watches.invalidate(changes),
    );
    this.#serving = { build, capsule };
  }
}

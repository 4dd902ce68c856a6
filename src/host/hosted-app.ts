import type { Accounts } from "../auth/accounts.ts";
import type { Store } from "../database/store.ts";
import { randomId } from "../lib/digest.ts";
import { withoutSecrets } from "../lib/redact.ts";
import type { AppAddress } from "../protocol/addresses.ts";
import { type AppGrants, type Identity, type LogEntry, secretsOf } from "../protocol/app.ts";
import type { CompiledCapsule } from "../protocol/capsule.ts";
import type { Connections } from "../protocol/connections.ts";
import type { AppEvent } from "../protocol/data.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Switched } from "../protocol/hosting.ts";
import type { Settings } from "../protocol/settings.ts";
import { Capsule } from "../runtime/capsule.ts";
import { expectedOf } from "../runtime/faults.ts";
import { Migrator, type Step } from "../runtime/migrator.ts";
import { type CapsuleCode, describeCapsule } from "../runtime/server-code.ts";
import type { Conduct } from "../sandbox/governor.ts";
import { readBlob } from "../storage/blobs.ts";
import type { Sql } from "../storage/sql.ts";
import { storedValue } from "../storage/values.ts";
import { AppActivity, migrateActivity } from "./activity.ts";
import { AppAi } from "./ai/app-ai.ts";
import { AppAlarm } from "./alarm.ts";
import { accountsOf } from "./app-accounts.ts";
import { AppAddresses } from "./app-addresses.ts";
import { AppData } from "./app-data.ts";
import { AppJobs } from "./app-jobs.ts";
import { Bodies } from "./bodies.ts";
import { CheckedWorld } from "./checked-world.ts";
import { clientPatchOf } from "./client-bundle.ts";
import { conductOf, governorOf } from "./conduct.ts";
import { DailyBackups } from "./daily-backups.ts";
import { mindingJobs } from "./dropped-jobs.ts";
import { finishHandOver, owedHandOvers, rememberHandOver } from "./hand-overs.ts";
import { appendLog } from "./logs.ts";
import { AppMail } from "./mail/app-mail.ts";
import { haveSameMigrations } from "./migrations/plan.ts";
import { OwnerPasses } from "./owner-passes.ts";
import { AppPayments } from "./payments/app-payments.ts";
import { PolledSockets } from "./polled-sockets.ts";
import type { Directory, Ports } from "./ports.ts";
import { Rate } from "./rate.ts";
import { type Build, readRelease, requireRelease, storedServing } from "./releases.ts";
import { AppPages } from "./render/app-pages.ts";
import { Sitemap } from "./render/sitemap.ts";
import { migrateHost } from "./schema.ts";
import { seed } from "./seed.ts";
import { Sockets } from "./sockets.ts";
import { replaceRows, switchRelease } from "./switching.ts";
import { describeUpload } from "./uploads.ts";

/** `id` is public. `secret` signs the app's sessions. */
const storedKeys = storedValue<{ id: string; secret: string }>("keys");
const storedGrants = storedValue<AppGrants>("grants");

/** One app in memory: the build that it serves, on its data. */
export class HostedApp {
  readonly sql: Sql;
  readonly store: Store;
  readonly data: AppData;
  readonly settings: Settings;
  readonly directory: Directory;
  readonly alarm: AppAlarm;
  readonly jobs: AppJobs;
  readonly payments: AppPayments;
  readonly mail: AppMail;
  readonly accounts: Accounts;
  readonly rate: Rate;
  readonly activity: AppActivity;
  readonly sitemap = new Sitemap(this);
  readonly #ai = new AppAi(this);
  readonly bodies = new Bodies();
  readonly pages = new AppPages(this);
  readonly sockets: Sockets;
  readonly addresses: AppAddresses;
  readonly ownerPasses: OwnerPasses;
  readonly isPreview: boolean;
  /** It is the Preview in which a member tries out a version. */
  readonly isVersion: boolean;
  /** The first label of a Preview's own host. */
  readonly previewLabel: string | undefined;
  /** Set for the copy that the real browser checks. That is served as a live app is, and keeps data as a Preview does. */
  readonly checked: PolledSockets | undefined;
  readonly world: CheckedWorld | undefined;
  readonly keys: { id: string; secret: string };
  #grants: AppGrants = { env: {}, allowedHosts: [] };
  #serving: { build: Build; capsule: Capsule } | undefined;

  private constructor({ name, settings, sockets, alarm, directory }: Ports, data: AppData, keys: HostedApp["keys"]) {
    const { store } = data;
    this.data = data;
    this.sql = store.sql;
    this.store = store;
    this.keys = keys;
    this.checked = name.startsWith("check:") ? new PolledSockets() : undefined;
    this.world = this.checked && new CheckedWorld(this);
    this.settings = this.checked ? { ...settings, APPS_DOMAIN: undefined } : settings;
    this.directory = directory;
    this.alarm = new AppAlarm(store.sql, alarm);
    this.jobs = new AppJobs(this);
    this.isPreview = name.startsWith("preview:");
    this.mail = new AppMail(this);
    this.isVersion = this.isPreview && name.split(":").length > 2;
    this.payments = new AppPayments(this);
    this.previewLabel = this.isPreview ? name.replaceAll(":", "--") : undefined;
    this.addresses = new AppAddresses(store.sql, this.settings, directory);
    this.ownerPasses = new OwnerPasses(store.sql, directory.isValid);
    this.accounts = accountsOf(this);
    this.activity = new AppActivity(store.sql, () => secretsOf(this.#grants));
    this.rate = new Rate(settings.APP_REQUESTS_PER_MINUTE);
    const limits = { rate: this.rate, activity: this.activity, maxSockets: settings.APP_MAX_SOCKETS };
    this.sockets = new Sockets(
      this.checked ?? sockets,
      store.sql,
      () => this.capsule,
      limits,
      (changes) => this.pages.invalidate(changes),
    );
  }

  static async open(ports: Ports): Promise<HostedApp> {
    const { sql, settings } = ports;
    await migrateHost(sql);
    await migrateActivity(sql);
    const kept = await storedKeys.get(sql);
    const data = await AppData.open(sql, settings.APP_MAX_DATA_MB * 1_000_000);
    const app = new HostedApp(ports, data, kept ?? { id: randomId(10), secret: randomId(32) });
    if (!kept) await storedKeys.set(sql, app.keys);
    app.#grants = (await storedGrants.get(sql)) ?? app.#grants;
    await app.addresses.load();
    const build = await readRelease(sql, (await storedServing.get(sql)) ?? 0);
    if (build) app.#serve(build, await conductOf(sql, build));
    await app.sockets.restore();
    for (const handOver of await owedHandOvers(sql)) data.inBackground(() => finishHandOver(app, handOver));
    data.resume();
    if (app.isLive) await DailyBackups.start(data, app.alarm);
    await app.jobs.start();
    await app.payments.start();
    app.mail.start();
    return app;
  }

  /** Real people use it, and its data is theirs. */
  get isLive(): boolean {
    return !this.isPreview && !this.checked;
  }

  get connections(): Connections {
    return this.#grants.connections ?? {};
  }

  get ownerId(): string | undefined {
    return this.#grants.ownerId;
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
    this.payments.changed();
    this.pages.invalidate();
    if (this.appUrl !== before) this.sockets.watches.invalidate();
  }

  async setGrants(grants: AppGrants): Promise<void> {
    if (JSON.stringify(grants) === JSON.stringify(this.#grants)) return;
    await storedGrants.set(this.sql, grants);
    this.#grants = grants;
    this.payments.changed();
    this.sockets.watches.invalidate();
  }

  async activate(capsule: CompiledCapsule, confirmed: string[]): Promise<Switched> {
    const before = this.build;
    const sameServer = before?.capsule.server.hash === capsule.server.hash;
    const manifest = sameServer ? before.manifest : await describeCapsule(this.#codeOf(capsule));
    const current = before?.capsule.hash === capsule.hash ? await storedServing.get(this.sql) : undefined;
    const build: Build = { format: 2, capsule, manifest };
    const switched = await mindingJobs(this, manifest, confirmed, () =>
      switchRelease(this, { build, stored: current }, "Before a schema change", confirmed),
    );
    if (this.isPreview) await seed(this);
    return switched;
  }

  async rollBack(stored: number, confirmed: string[]): Promise<Switched> {
    const build = await requireRelease(this.sql, stored);
    return mindingJobs(this, build.manifest, confirmed, () =>
      switchRelease(this, { build, stored }, `Before a rollback to release ${stored}`, confirmed),
    );
  }

  /** Gives an account the rows and the uploads of the guest who has signed in to it. */
  async upgradeGuest(guestUserId: string, account: Identity): Promise<void> {
    const handOver = { from: guestUserId, to: account.userId };
    await this.capsule.upgradeGuest(guestUserId, account, (transaction) => rememberHandOver(transaction, handOver));
    await finishHandOver(this, handOver);
  }

  async takeDown(): Promise<void> {
    await this.sql.transaction(async (transaction) => {
      await storedServing.delete(transaction);
      await this.jobs.pauseWith(transaction, "take-down");
    });
    this.#serving = undefined;
    this.sockets.refresh();
    await this.sockets.close();
  }

  async resetData(): Promise<void> {
    await this.jobs.clear();
    await this.payments.clear();
    await this.mail.outbox.clear();
    await this.accounts.clear();
    await replaceRows(this);
    if (this.#serving) await seed(this);
  }

  /** A build on a store that visitors do not have yet. */
  capsuleOn(store: Store, { capsule, manifest }: Build): Capsule {
    return new Capsule(this.#codeOf(capsule), manifest, store, () => {});
  }

  migratorOf({ capsule, manifest }: Build, steps: Step[]): Migrator {
    return new Migrator(this.#codeOf(capsule), this.store.under(manifest.schema), steps);
  }

  /** Visitors' calls go to this build from now on. */
  serve(build: Build): void {
    if (this.build?.capsule.hash !== build.capsule.hash) this.#serve(build);
  }

  /** Tells open pages of the build that has taken the place of `before`. */
  async announce(before: Build | undefined): Promise<void> {
    const { build } = this;
    if (!build || build === before) return;
    this.payments.noteRelease();
    const patch = this.isPreview && before ? await clientPatchOf(before, build) : undefined;
    this.sockets.refresh(patch);
    if (patch) this.sockets.watches.retryRefused();
    else this.sockets.watches.invalidate();
  }

  #codeOf({ server }: CompiledCapsule): CapsuleCode {
    const onLog = (entry: LogEntry) => void this.log("server", entry).catch(expectedOf);
    return {
      owner: this.keys.id,
      server,
      readContent: (hash) => readBlob(this.sql, hash),
      grants: () => this.#grants,
      root: () => this.addresses.framedUrl,
      appUrl: () => this.appUrl,
      findUpload: (key) => describeUpload(this.store, key),
      queue: this.jobs.queue,
      askAi: this.#ai.ask,
      payments: this.payments.desk,
      heldWrites: { email: this.mail.writes },
      onLog,
      ...this.world?.code,
    };
  }

  /** Those who watch a `lakebed/*` app hear only what they did when it was released. */
  tell(type: AppEvent["type"]): void {
    if (this.build?.capsule.server.dialect === "capsule") this.sockets.events.tell(type);
  }

  withoutSecrets<Data>(data: Data): Data {
    return withoutSecrets(data, secretsOf(this.#grants));
  }

  log(side: "server" | "client", entry: LogEntry): Promise<void> {
    this.sockets.events.tell("log");
    return appendLog(this.sql, side, this.withoutSecrets(entry));
  }

  #serve(build: Build, earlier?: Conduct): void {
    const governor = governorOf(this, build, earlier);
    const successor = () =>
      this.build === build || haveSameMigrations(this.build?.manifest, build.manifest)
        ? undefined
        : this.#serving?.capsule;
    const code = this.#codeOf(build.capsule);
    const onLog = (entry: LogEntry) => {
      if (entry.level === "error" && this.isLive) this.activity.noteError(entry.message);
      code.onLog(entry);
    };
    const capsule = new Capsule({ ...code, onLog, governor, successor }, build.manifest, this.store, (changes) =>
      this.sockets.watches.invalidate(changes),
    );
    this.#serving = { build, capsule };
  }
}

import { type Checkout, PaymentBook } from "../../database/payments/book.ts";
import { clock } from "../../lib/clock.ts";
import { counted } from "../../lib/words.ts";
import type { LogLevel } from "../../protocol/app.ts";
import { modeOfKey, type PaymentMode } from "../../protocol/payments.ts";
import { PaymentDesk } from "../../runtime/payments/desk.ts";
import { hooksOf } from "../../runtime/payments/hooks.ts";
import { type SqlExecutor, within } from "../../storage/sql.ts";
import { StripeApi, stripeErrorOf } from "../../stripe/api.ts";
import { createSession } from "../../stripe/checkouts.ts";
import { readBackup } from "../backups.ts";
import type { HostedApp } from "../hosted-app.ts";
import { appendLog } from "../logs.ts";
import { Poller } from "./poller.ts";
import { nextCheckOf, type Synced } from "./sync.ts";
import { Webhook } from "./webhook.ts";

/** Work that is due starts from memory. The alarm rings this long after, in case of a crash. */
const HEARTBEAT_MS = 5000;
const WAIT_STEP_MS = 25;

/** One kind of work, of which one piece runs at a time. */
interface Lane {
  dueAt(): Promise<number | undefined>;
  work(): Promise<unknown>;
  isBusy?: boolean;
}

/** An app's payments on its host. A live app's go through Stripe, and all others are pretend. */
export class AppPayments {
  readonly desk: PaymentDesk;
  readonly poller: Poller;
  readonly webhook: Webhook;
  readonly #app: HostedApp;
  readonly #lanes: Lane[];
  readonly #openings = new Map<string, Promise<string | undefined>>();

  constructor(app: HostedApp) {
    this.#app = app;
    const book = new PaymentBook(app.sql, "app", async (transaction) => {
      if (this.#lanes.length > 0) await app.alarm.ringBy(clock.now() + HEARTBEAT_MS, transaction);
    });
    const served = () => app.build && app.capsule;
    this.desk = new PaymentDesk(book, { served, isPretend: !app.isLive, onChange: () => this.changed() });
    this.webhook = new Webhook(app);
    this.poller = new Poller(book, {
      origin: app.settings.STRIPE_API_ORIGIN,
      key: () => app.connections.payments?.key,
      hasWebhook: () => this.webhook.info.state === "registered",
      onSynced: (checkout, outcome) => this.#report(checkout, outcome),
    });
    const hooks: Lane = { dueAt: () => this.desk.dueAt(), work: () => this.desk.run() };
    const stripe: Lane[] = [
      { dueAt: () => this.poller.dueAt(), work: () => this.poller.work() },
      { dueAt: async () => this.webhook.dueAt, work: () => this.webhook.update() },
    ];
    // No screen would show what a checked copy or a version's Preview went on trying.
    this.#lanes = app.isLive ? [hooks, ...stripe] : app.checked || app.isVersion ? [] : [hooks];
  }

  /** Call it once, as the app opens. */
  async start(): Promise<void> {
    await this.webhook.load();
    this.#app.alarm.tasks.add(() => this.review());
    this.#app.data.inBackground(() => this.review());
  }

  /** Unset for a live app that is not connected. */
  get mode(): PaymentMode | undefined {
    const key = this.#app.connections.payments?.key;
    return this.#app.isLive ? (key ? modeOfKey(key) : undefined) : "pretend";
  }

  /** Starts what is due, and sets the alarm. */
  async review(): Promise<void> {
    const { alarm, data } = this.#app;
    for (const lane of this.#lanes) {
      const dueAt = await lane.dueAt();
      if (dueAt === undefined) continue;
      const isDue = dueAt <= clock.now();
      await alarm.ringBy(isDue ? clock.now() + HEARTBEAT_MS : dueAt);
      if (!isDue || lane.isBusy) continue;
      lane.isBusy = true;
      data.inBackground(async () => {
        await lane.work().finally(() => {
          lane.isBusy = false;
        });
        await this.review();
      });
    }
  }

  /** Call it after each commit to the book, and when the key or the address has changed. */
  changed(): void {
    this.#app.tell("payments");
    this.#app.data.inBackground(() => this.review());
  }

  /** For a Preview or a check whose rows are thrown away. */
  async clear(): Promise<void> {
    await this.desk.book.clear();
    this.changed();
  }

  /** A new release may have mended a hook, or have one that was missing. */
  noteRelease(): void {
    if (!this.#app.build?.manifest.payments) return;
    this.#app.data.inBackground(() => this.desk.calls.retryFailed().then(() => this.changed()));
  }

  /** In the transaction that brings back a backup's rows. */
  async noteRestore(transaction: SqlExecutor, backup: number): Promise<void> {
    const backupAt = Date.parse((await readBackup(transaction, backup)).createdAt);
    const count = await this.desk.calls.noteRestore(transaction, backupAt, clock.now());
    const message = `The restored data lacks what ${counted(count, "payment hook")} wrote. Run or skip each in Payments`;
    if (count > 0) await appendLog(within(transaction), "server", { at: clock.iso(), level: "warn", message });
    this.#app.tell("payments");
  }

  /** Waits until Stripe has been asked what is due and the hooks have run, and for `ms` at most. */
  async settled(ms: number): Promise<void> {
    const now = clock.now();
    let steps = ms / WAIT_STEP_MS;
    await this.review();
    for (const lane of this.#lanes.toReversed())
      while (steps-- > 0 && ((await lane.dueAt()) ?? Number.POSITIVE_INFINITY) <= now) await clock.wait(WAIT_STEP_MS);
  }

  /** Gives the URL of a new session at Stripe, or nothing if Stripe has made none. Two tabs get the same one. */
  open(checkout: Checkout, key: string): Promise<string | undefined> {
    const { id } = checkout;
    const opening = this.#openings.get(id) ?? this.#open(id, key).finally(() => this.#openings.delete(id));
    this.#openings.set(id, opening);
    return opening;
  }

  async #open(id: string, key: string): Promise<string | undefined> {
    const { sql, settings, keys, appUrl: root } = this.#app;
    const { book } = this.desk;
    const checkout = await book.find(sql, id);
    if (!checkout || !root || checkout.sessionUrl) return checkout?.sessionUrl ?? undefined;
    const api = new StripeApi(settings.STRIPE_API_ORIGIN, key);
    const session = await createSession(api, checkout, { id: keys.id, root }).catch(stripeErrorOf);
    if (session instanceof Error) {
      // With no answer the same request is sent again, which finds the session if there is one.
      const query = "UPDATE app_checkouts SET problem = ?, failures = failures + ? WHERE id = ?";
      await sql.run(query, session.message, session.status === 0 ? 0 : 1, id);
      return void (await this.#report(checkout, { problem: session.message }));
    }
    const now = clock.now();
    const checkAt = nextCheckOf({ state: "open", openedAt: now, subscription: null }, [], now);
    await sql.transaction(async (transaction) => {
      await transaction.run(
        `UPDATE app_checkouts SET state = 'open', mode = ?, opened_at = ?, session_id = ?, session_url = ?, check_at = ?,
         failures = 0, problem = NULL WHERE id = ?`,
        ...[modeOfKey(key), now, session.id, session.url, checkAt, id],
      );
      await book.onWork(transaction);
    });
    this.changed();
    return session.url;
  }

  /** Says in the app's log, where the agent looks, that a visitor could not pay. */
  async noteNotConnected(checkout: Checkout): Promise<void> {
    const problem = "Payments are not connected. Paste a Stripe key in Publish";
    await this.#app.sql.run("UPDATE app_checkouts SET problem = ? WHERE id = ?", problem, checkout.id);
    await this.#report(checkout, { problem });
  }

  async #report({ reference, problem }: Checkout, outcome: Synced): Promise<void> {
    this.changed();
    const subject = `The checkout "${reference}"`;
    if (outcome.problem && outcome.problem !== problem)
      await this.#log("error", `${subject} is held up. ${outcome.problem}`);
    for (const { error } of outcome.failedRefunds ?? [])
      await this.#log("error", `${subject} was not refunded. ${error}`);
    const declared = hooksOf(this.#app.build?.manifest);
    if (this.#app.build && declared.length === 0 && outcome.hooks?.includes("onPaid"))
      await this.#log("warn", `${subject} was paid, and the app has no payments.onPaid. It runs once it is deployed`);
  }

  #log(level: LogLevel, message: string): Promise<void> {
    return this.#app.log("server", { at: clock.iso(), level, message });
  }
}

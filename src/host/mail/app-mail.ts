import { Outbox, type StoredMail } from "../../database/mail/outbox.ts";
import { clock, msSince } from "../../lib/clock.ts";
import { sha256Hex } from "../../lib/digest.ts";
import { figure } from "../../lib/words.ts";
import { MailAuthor, type MailHold } from "../../protocol/mail.ts";
import { oneLine } from "../../protocol/mail-address.ts";
import { UNNAMED_CAPSULE } from "../../protocol/manifest.ts";
import { type MailRoute, mailRouteOf } from "../../protocol/smtp.ts";
import { type HostMessage, type Mailer, queueFromHost } from "../../services/email/mailer.ts";
import { MAX_WAIT_DAYS, MailWrites } from "../../services/email/writes.ts";
import type { WriteOrigin } from "../../services/held-writes.ts";
import { readBlob } from "../../storage/blobs.ts";
import type { SqlExecutor } from "../../storage/sql.ts";
import { storedValue } from "../../storage/values.ts";
import type { HostedApp } from "../hosted-app.ts";
import { findUpload } from "../uploads.ts";
import { hasRoom, nextDayAt, shareOf, usedToday } from "./allowance.ts";
import { Courier } from "./courier.ts";

/** While mail goes out, the alarm rings this often. That keeps the app in memory, and starts it again after a crash. */
const HEARTBEAT_MS = 5000;
/** While mail waits, it rings this often, since nothing tells an app of new settings. */
const RECHECK_MS = 60_000;
/** After each failure of the server in a row, and from then on the last. */
const SERVER_RETRY_SECONDS = [2, 5, 15, 60, 300, 900];
/** Someone is waiting for a code, so for it the server is tried this soon whatever it has done. */
const CODE_RETRY_MS = 15_000;

/** The server has failed `failures` times in a row. `route` tells whether the settings have changed since. */
interface Outage {
  format: 1;
  route: string;
  failures: number;
  at: number;
  error: string;
}

const storedOutage = storedValue<Outage>("mail outage");

const retryAtOf = ({ at, failures }: Outage) =>
  at + (SERVER_RETRY_SECONDS[Math.min(failures, SERVER_RETRY_SECONDS.length) - 1] ?? 0) * 1000;

const iso = (time: number) => new Date(time).toISOString();

/** An app's mail. A live app's is sent when it may be, and any other's is captured. */
export class AppMail implements Mailer {
  readonly outbox: Outbox;
  readonly courier: Courier;
  readonly #app: HostedApp;
  #trust: { isTrusted: boolean; at: number } | undefined;
  #isWorking = false;
  #mustLookAgain = false;

  constructor(app: HostedApp) {
    this.#app = app;
    this.outbox = new Outbox(app.sql, "app", !app.isLive, {
      // It goes out from memory, so the alarm is only there in case of a crash.
      queuing: (transaction) => app.alarm.ringBy(clock.now() + HEARTBEAT_MS, transaction),
      changed: () => this.review(),
    });
    this.courier = new Courier(this.outbox);
  }

  /** Call it once, as the app opens. */
  start(): void {
    if (this.outbox.captures) return;
    this.#app.alarm.tasks.add(async () => {
      const wait = this.#isWorking ? HEARTBEAT_MS : RECHECK_MS;
      if (await this.#hasWaiting()) await this.#app.alarm.ringBy(clock.now() + wait);
      this.#look();
    });
    this.#look();
  }

  writes = (origin: WriteOrigin): MailWrites =>
    new MailWrites(this.outbox, origin, async (key) => {
      const { sql, space } = this.#app.store;
      const upload = await findUpload(sql, space, key);
      return upload && { type: upload.type, bytes: await readBlob(sql, upload.hash) };
    });

  async send(transaction: SqlExecutor, message: HostMessage): Promise<void> {
    await queueFromHost(this.outbox, transaction, message, this.#app.world?.time.fixed ?? clock.now());
    // What this reads waits for the transaction to end.
    this.review();
  }

  async canDeliver(): Promise<boolean> {
    return this.outbox.captures || typeof (await this.#route()) !== "string";
  }

  /** Whether a pause has any of its mail to hold back. */
  async isInUse(sql: SqlExecutor): Promise<boolean> {
    return !this.outbox.captures && (await this.outbox.totals(sql, undefined, "app")).messages > 0;
  }

  /** Tells those who watch, and sends what may go now. */
  review(): void {
    this.#app.tell("mail");
    if (!this.outbox.captures) this.#look();
  }

  /** A person has asked for another try, so the server gets one at once. */
  async tryNow(): Promise<void> {
    await storedOutage.delete(this.#app.sql);
    this.review();
  }

  /** Why a live app's own mail is not going out. */
  async hold(): Promise<MailHold | undefined> {
    const { sql, jobs, settings } = this.#app;
    const route = await this.#route();
    if (typeof route === "string") return { cause: "no-server", message: route };
    if (jobs.pausedBy) return { cause: "paused", message: "Mail is paused, with jobs, until a person resumes them" };
    const outage = (await this.#hasWaiting()) && (await this.#outage(route));
    if (outage) return { cause: "server", message: outage.error, until: iso(retryAtOf(outage)) };
    const [now, cap] = [clock.now(), settings.MAIL_PER_DAY];
    const used = await usedToday(sql, now);
    if (hasRoom(used, "app", cap) && hasRoom(used, "host", cap)) return undefined;
    const message = `Today's limit is reached. MAIL_PER_DAY lets an app send ${figure(cap)} messages a day, of which its own mail and sign-in mail may each take ${figure(shareOf(cap))}`;
    return { cause: "cap", message, until: iso(nextDayAt(now)) };
  }

  async #hasWaiting(): Promise<boolean> {
    return (await this.outbox.totals(this.#app.sql, "waiting")).messages > 0;
  }

  async #route(): Promise<MailRoute | string> {
    const { settings, directory, ownerId } = this.#app;
    if (!settings.SMTP_URL || !ownerId) return mailRouteOf({ ...settings, SMTP_URL: undefined }, true);
    if (!this.#trust || msSince(this.#trust.at) > RECHECK_MS)
      this.#trust = { isTrusted: await directory.isTrusted(ownerId), at: clock.now() };
    return mailRouteOf(settings, this.#trust.isTrusted);
  }

  #hashOf(route: MailRoute): string {
    return sha256Hex(this.#app.keys.secret + JSON.stringify(route));
  }

  async #outage(route: MailRoute): Promise<Outage | undefined> {
    const outage = await storedOutage.get(this.#app.sql);
    return outage?.route === this.#hashOf(route) ? outage : undefined;
  }

  /** Each author's next message that neither a pause nor the cap holds back, the host's first. */
  async #nextOfEach(sql: SqlExecutor): Promise<StoredMail[]> {
    const { build, jobs, settings } = this.#app;
    const used = await usedToday(sql, clock.now());
    const next: StoredMail[] = [];
    for (const author of MailAuthor.options.toReversed()) {
      // A code answers someone who is there now, so no restore has made it doubtful.
      const mayGo = build && (author === "host" || !jobs.pausedBy) && hasRoom(used, author, settings.MAIL_PER_DAY);
      const mail = mayGo && (await this.outbox.first(sql, "waiting", author));
      if (mail) next.push(mail);
    }
    return next;
  }

  /** Says how many it has failed. */
  async #expireSome(transaction: SqlExecutor): Promise<number> {
    const now = clock.now();
    const expired = await this.outbox.expired(transaction, now);
    for (const mail of expired) {
      const why =
        mail.author === "host" ? "It expired before it could be sent" : `It was not sent in ${MAX_WAIT_DAYS} days`;
      await this.outbox.end(transaction, mail, now, mail.error ? `${why}. ${mail.error}` : why);
    }
    return expired.length;
  }

  #look(): void {
    this.#mustLookAgain = true;
    if (this.#isWorking) return;
    this.#isWorking = true;
    this.#app.data.inBackground(async () => {
      try {
        while (this.#mustLookAgain) {
          this.#mustLookAgain = false;
          await this.#work();
        }
      } finally {
        this.#isWorking = false;
      }
    });
  }

  async #work(): Promise<void> {
    const { sql, alarm } = this.#app;
    if ((await this.outbox.totals(sql)).messages === 0) return;
    while (await sql.transaction((transaction) => this.#expireSome(transaction))) this.#app.tell("mail");
    const forgetAt = await this.outbox.forgetOld(clock.now());
    // Not sooner, or an idle app would wake once for each message.
    if (forgetAt) await alarm.ringBy(nextDayAt(forgetAt));
    if (!(await this.#hasWaiting())) return;
    await alarm.ringBy(clock.now() + RECHECK_MS);
    const route = await this.#route();
    if (typeof route === "string") return;
    const outage = await this.#outage(route);
    const serverAt = (author: MailAuthor) =>
      outage ? Math.min(retryAtOf(outage), author === "host" ? outage.at + CODE_RETRY_MS : Infinity) : 0;
    const dueAt = Math.min(
      ...(await this.#nextOfEach(sql)).map(({ stateAt, author }) => Math.max(stateAt, serverAt(author))),
    );
    if (dueAt > clock.now()) return alarm.ringBy(Math.min(dueAt, clock.now() + RECHECK_MS));
    await alarm.ringBy(clock.now() + HEARTBEAT_MS);
    await this.#deliver(route, outage);
    this.#mustLookAgain = true;
  }

  async #deliver(route: MailRoute, outage: Outage | undefined): Promise<void> {
    const { sql, build } = this.#app;
    const { error, hasSent } = await this.courier.deliver({
      route,
      senderName: build && build.manifest.name !== UNNAMED_CAPSULE ? oneLine(build.manifest.name) : "",
      next: async (transaction) => {
        if (await this.#expireSome(transaction)) return undefined;
        return (await this.#nextOfEach(transaction)).find(({ stateAt }) => stateAt <= clock.now());
      },
      onChange: () => this.#app.tell("mail"),
    });
    // A server that takes a few messages and then ends the session is not down.
    const failures = (hasSent ? 0 : (outage?.failures ?? 0)) + 1;
    if (error) await storedOutage.set(sql, { format: 1, route: this.#hashOf(route), failures, at: clock.now(), error });
    else if (outage) await storedOutage.delete(sql);
    if (error && error !== outage?.error)
      await this.#app.log("server", { at: clock.iso(), level: "warn", message: `Mail is waiting: ${error}` });
    this.#app.tell("mail");
  }
}

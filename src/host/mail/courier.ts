import type { Outbox, StoredMail } from "../../database/mail/outbox.ts";
import { chunksOfPart, noSuchMessage, PART, readPart } from "../../database/mail/parts.ts";
import { clock } from "../../lib/clock.ts";
import { isApiError } from "../../protocol/errors.ts";
import type { NamedAddress } from "../../protocol/mail-address.ts";
import type { MailRoute } from "../../protocol/smtp.ts";
import type { SqlExecutor } from "../../storage/sql.ts";
import { noteUse } from "./allowance.ts";
import type { Outgoing } from "./compose.ts";
import type { SendFailure } from "./failures.ts";

/** After each try that the server has put off, and from then on the last. */
const RETRY_SECONDS = [2, 10, 60, 300, 900, 3600];
/** A server that puts one message off may be asking for a slower pace. */
const REST_MS = 500;
/** Providers end a session after about 100. */
const MESSAGES_PER_CONNECTION = 50;

export interface Round {
  route: MailRoute;
  senderName: string;
  /** The message that should go now, if any. */
  next(sql: SqlExecutor): Promise<StoredMail | undefined>;
  onChange(): void;
}

const retryAt = (tries: number) => clock.now() + (RETRY_SECONDS[Math.min(tries, RETRY_SECONDS.length) - 1] ?? 0) * 1000;

/** Hands an outbox's messages to the mail server, one at a time. */
export class Courier {
  /** The id of the message that the server is being given. */
  sending: number | undefined;
  readonly #outbox: Outbox;

  constructor(outbox: Outbox) {
    this.#outbox = outbox;
  }

  /** Sends what it can over one connection. `error` is what is wrong with the server, if anything is. */
  async deliver({ route, senderName, next, onChange }: Round): Promise<{ hasSent: boolean; error?: string }> {
    const smtp = new (await import("./smtp.ts")).Smtp(route);
    let failure = await smtp.open();
    let hasSent = false;
    try {
      for (let count = 0; !failure && count < MESSAGES_PER_CONNECTION; count++) {
        const mail = await this.#claim(next);
        const outgoing = mail && (await this.#outgoing(mail, { name: senderName, address: route.from }));
        if (!mail || !outgoing) break;
        failure = await smtp.send(outgoing);
        hasSent ||= !failure;
        await this.#record(mail, failure);
        onChange();
      }
    } finally {
      this.sending = undefined;
      smtp.quit();
    }
    if (failure?.kind === "passing") await clock.wait(REST_MS);
    return { hasSent, error: failure?.kind === "server" ? failure.message : undefined };
  }

  /** The try is stored before it begins, so a message that brings the app down goes behind the others. */
  #claim(next: Round["next"]): Promise<StoredMail | undefined> {
    return this.#outbox.sql.transaction(async (transaction) => {
      const mail = await next(transaction);
      this.sending = mail?.id;
      if (mail) await this.#outbox.putOff(transaction, { ...mail, tries: mail.tries + 1 }, retryAt(mail.tries + 1));
      return mail;
    });
  }

  /** Gives nothing if a newer code has taken its place meanwhile. */
  async #outgoing(mail: StoredMail, from: NamedAddress): Promise<Outgoing | undefined> {
    const { sql } = this.#outbox;
    const { id, key, at, name, address } = mail;
    try {
      const head = await this.#outbox.head(mail);
      if (!head) throw noSuchMessage();
      const text = String(await readPart(sql, id, PART.text, head.textBytes));
      const html = String(await readPart(sql, id, PART.html, head.htmlBytes)) || undefined;
      const attachments = head.attachments.map((file, index) => ({
        ...file,
        chunks: () => chunksOfPart(sql, id, PART.firstAttachment + index, file.size),
      }));
      const { subject, replyTo } = head;
      return { key, at, from, to: { name, address }, replyTo, subject, text, html, attachments };
    } catch (error) {
      if (isApiError(error)) return undefined;
      throw error;
    }
  }

  /** `claimed` is the message as it was before this try. */
  #record(claimed: StoredMail, failure: SendFailure | undefined): Promise<void> {
    const outbox = this.#outbox;
    const error = claimed.author === "host" ? failure?.discreet : failure?.message;
    return outbox.sql.transaction(async (transaction) => {
      const now = clock.now();
      const mail = await outbox.find(transaction, claimed.id);
      const hasEnded = !failure || failure.kind === "permanent";
      if (hasEnded) await noteUse(transaction, claimed.author, now);
      if (mail?.state !== "waiting") return;
      if (hasEnded) await outbox.end(transaction, mail, now, error);
      // It goes behind the others that are due, in case the fault was its own after all.
      else if (failure.kind === "server") await outbox.putOff(transaction, claimed, now);
      else await outbox.putOff(transaction, { ...mail, error: error ?? null }, retryAt(mail.tries));
    });
  }
}

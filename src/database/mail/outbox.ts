import { sha256Hex } from "../../lib/digest.ts";
import { DAY_MS } from "../../lib/durations.ts";
import { Pace } from "../../lib/pace.ts";
import type { AttachmentInfo, MailAuthor, MailQuery, MailState } from "../../protocol/mail.ts";
import type { NamedAddress } from "../../protocol/mail-address.ts";
import type { Sql, SqlExecutor } from "../../storage/sql.ts";
import { deleteParts, putParts } from "./parts.ts";

export interface Totals {
  messages: number;
  bytes: number;
}

/** For each author. Past these, the oldest that have ended are deleted, and no more may wait. */
export const MAIL_KEPT: Record<MailState, Totals> = {
  waiting: { messages: 10_000, bytes: 100_000_000 },
  failed: { messages: 10_000, bytes: 100_000_000 },
  sent: { messages: 1000, bytes: 25_000_000 },
  captured: { messages: 1000, bytes: 25_000_000 },
};
const ENDED_KEPT_MS = 30 * DAY_MS;
const CHANGED_AT_ONCE = 100;
const MS_PER_CHANGE = 0.1;

/** What a message says. */
export interface Letter {
  subject: string;
  replyTo?: NamedAddress;
  text: Uint8Array;
  html: Uint8Array;
  attachments: { filename: string; contentType: string; bytes: Uint8Array }[];
}

export interface NewMail {
  /** A random one, unless it is given. */
  key?: string;
  author: MailAuthor;
  to: NamedAddress;
  letter: Letter;
  /** Stands for the subject wherever the message is listed. */
  label?: string;
  at: number;
  expiresAt: number;
}

export interface MailHead {
  format: 1;
  subject: string;
  replyTo?: NamedAddress;
  textBytes: number;
  htmlBytes: number;
  attachments: AttachmentInfo[];
}

export interface StoredMail extends NamedAddress {
  id: number;
  key: string;
  author: MailAuthor;
  state: MailState;
  at: number;
  stateAt: number;
  tries: number;
  bytes: number;
  title: string;
  error: string | null;
}

/** What an app's host must hear, to send on time. */
export interface OutboxListener {
  /** In the transaction that makes a message wait. */
  queuing(transaction: SqlExecutor): Promise<void>;
  changed(): void;
}

const MAIL = "id, key, author, state, at, state_at AS stateAt, tries, bytes, address, name, title, error";

const partsOf = ({ text, html, attachments }: Letter) => [text, html, ...attachments.map(({ bytes }) => bytes)];

export const bytesOf = (letter: Letter): number => partsOf(letter).reduce((sum, { length }) => sum + length, 0);

/** The same for two that say the same. */
export const digestOf = (letter: Letter): string =>
  sha256Hex(JSON.stringify([headOf(letter), partsOf(letter).map(sha256Hex)]));

function headOf({ subject, replyTo, text, html, attachments }: Letter): MailHead {
  const listed = attachments.map(({ bytes, ...named }) => ({ ...named, size: bytes.length }));
  return { format: 1, subject, replyTo, textBytes: text.length, htmlBytes: html.length, attachments: listed };
}

/** One app's mail. A message has one recipient, so each is sent, refused and tried again by itself. */
export class Outbox {
  readonly sql: Sql;
  /** Nothing in it is ever sent. */
  readonly captures: boolean;
  readonly listener: OutboxListener | undefined;
  readonly #box: string;

  constructor(sql: Sql, box: string, captures: boolean, listener?: OutboxListener) {
    this.sql = sql;
    this.#box = box;
    this.captures = captures;
    this.listener = listener;
  }

  async add(transaction: SqlExecutor, messages: NewMail[]): Promise<void> {
    const state = this.captures ? "captured" : "waiting";
    for (const { key = crypto.randomUUID(), author, to, letter, label, at, expiresAt } of messages) {
      const title = (!this.captures && label) || letter.subject;
      const mail = await transaction.get<StoredMail>(
        `INSERT INTO app_mail (box, key, author, state, at, state_at, expires_at, bytes, address, name, title, head)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING ${MAIL}`,
        ...[this.#box, key, author, state, at, at, expiresAt, bytesOf(letter)],
        ...[to.address, to.name, title, JSON.stringify(headOf(letter))],
      );
      if (!mail) throw new Error("A message was not stored");
      await putParts(transaction, mail.id, partsOf(letter));
      await this.#count(transaction, mail, 1);
      if (this.captures) await this.#makeRoom(transaction, mail);
    }
    if (!this.captures) await this.listener?.queuing(transaction);
  }

  find(sql: SqlExecutor, id: number): Promise<StoredMail | undefined> {
    return sql.get(`SELECT ${MAIL} FROM app_mail WHERE id = ? AND box = ?`, id, this.#box);
  }

  async has(key: string): Promise<boolean> {
    return (await this.sql.get("SELECT 1 FROM app_mail WHERE box = ? AND key = ?", this.#box, key)) !== undefined;
  }

  /** What the host wrote has none once it has been sent or has failed. */
  async head({ id }: StoredMail): Promise<MailHead | undefined> {
    const row = await this.sql.get<{ head: string | null }>("SELECT head FROM app_mail WHERE id = ?", id);
    return row?.head ? JSON.parse(row.head) : undefined;
  }

  /** The newest first. */
  list({ state, to, before = Number.MAX_SAFE_INTEGER, limit }: MailQuery, sql: SqlExecutor = this.sql) {
    return sql.all<StoredMail>(
      `SELECT ${MAIL} FROM app_mail WHERE box = ? AND id < ? AND state = coalesce(?, state)
       AND lower(address) = lower(coalesce(?, address)) ORDER BY id DESC LIMIT ?`,
      ...[this.#box, before, state ?? null, to ?? null, limit],
    );
  }

  /** Of all states and both authors, unless they are given. */
  async totals(sql: SqlExecutor, state?: MailState, author?: MailAuthor): Promise<Totals> {
    const query = `SELECT coalesce(sum(messages), 0) AS messages, coalesce(sum(bytes), 0) AS bytes FROM app_mail_totals
      WHERE box = ? AND state = coalesce(?, state) AND author = coalesce(?, author)`;
    return (await sql.get<Totals>(query, this.#box, state ?? null, author ?? null)) ?? { messages: 0, bytes: 0 };
  }

  /** The one in this state whose `stateAt` is the earliest. */
  first(sql: SqlExecutor, state: MailState, author: MailAuthor): Promise<StoredMail | undefined> {
    const query = `SELECT ${MAIL} FROM app_mail WHERE box = ? AND state = ? AND author = ? ORDER BY state_at, id LIMIT 1`;
    return sql.get(query, this.#box, state, author);
  }

  /** Those of the host's that wait for this address under this label. */
  waitingFromHost(sql: SqlExecutor, address: string, label: string): Promise<StoredMail[]> {
    const query = `SELECT ${MAIL} FROM app_mail WHERE box = ? AND state = 'waiting' AND author = 'host' AND address = ? AND title = ?`;
    return sql.all(query, this.#box, address, label);
  }

  /** Some of those that have waited too long. */
  expired(sql: SqlExecutor, now: number): Promise<StoredMail[]> {
    const query = `SELECT ${MAIL} FROM app_mail WHERE box = ? AND state = 'waiting' AND expires_at <= ? LIMIT ${CHANGED_AT_ONCE}`;
    return sql.all(query, this.#box, now);
  }

  /** Sets the next try of one that waits. */
  putOff(sql: SqlExecutor, { id, tries, error }: StoredMail, dueAt: number): Promise<void> {
    const query = "UPDATE app_mail SET state_at = ?, tries = ?, error = ? WHERE id = ? AND state = 'waiting'";
    return sql.run(query, dueAt, tries, error, id);
  }

  /** With an `error` it has failed. `mail` is as this transaction finds it, as in all that follow. */
  async end(transaction: SqlExecutor, mail: StoredMail, now: number, error?: string): Promise<void> {
    const ended: StoredMail = { ...mail, state: error === undefined ? "sent" : "failed", error: error ?? null };
    if (mail.author === "host") {
      // It may hold a code, and is never sent again.
      await deleteParts(transaction, mail.id);
      await transaction.run("UPDATE app_mail SET head = NULL, bytes = 0 WHERE id = ?", mail.id);
      ended.bytes = 0;
    }
    await this.#change(transaction, mail, { ...ended, stateAt: now });
    await this.#makeRoom(transaction, ended);
  }

  /** Makes one that has failed or waits due now, as if it were new. */
  async requeue(transaction: SqlExecutor, mail: StoredMail, now: number, expiresAt: number): Promise<void> {
    await this.#change(transaction, mail, { ...mail, state: "waiting", stateAt: now, tries: 0, error: null });
    await transaction.run("UPDATE app_mail SET expires_at = ? WHERE id = ?", expiresAt, mail.id);
    await this.listener?.queuing(transaction);
  }

  async remove(transaction: SqlExecutor, mail: StoredMail): Promise<void> {
    await transaction.run("DELETE FROM app_mail WHERE id = ?", mail.id);
    await deleteParts(transaction, mail.id);
    await this.#count(transaction, mail, -1);
    await new Pace().spend(MS_PER_CHANGE + mail.bytes / 1_000_000);
  }

  /** Gives each message in this state to `change`, in batches, and says how many it has changed. */
  async changeAll(
    state: MailState | undefined,
    change: (transaction: SqlExecutor, mail: StoredMail) => Promise<boolean>,
  ): Promise<number> {
    let count = 0;
    let before: number | undefined;
    do {
      before = await this.sql.transaction(async (transaction) => {
        const batch = await this.list({ state, before, limit: CHANGED_AT_ONCE }, transaction);
        for (const mail of batch) if (await change(transaction, mail)) count++;
        return batch.at(-1)?.id;
      });
      await new Pace().spend(CHANGED_AT_ONCE * MS_PER_CHANGE);
    } while (before !== undefined);
    return count;
  }

  async clear(): Promise<void> {
    if ((await this.totals(this.sql)).messages === 0) return;
    await this.changeAll(undefined, (transaction, mail) => this.remove(transaction, mail).then(() => true));
    await this.sql.run("DELETE FROM app_mail_totals WHERE box = ? AND messages = 0", this.#box);
    this.listener?.changed();
  }

  /** Deletes what was sent or failed long ago, and says when more will be that old. */
  async forgetOld(now: number): Promise<number | undefined> {
    const ended = "FROM app_mail WHERE box = ? AND state IN ('sent', 'failed') AND author IN ('app', 'host')";
    const query = `SELECT ${MAIL} ${ended} AND state_at < ? LIMIT ${CHANGED_AT_ONCE}`;
    const forgetSome = async (transaction: SqlExecutor) => {
      const old = await transaction.all<StoredMail>(query, this.#box, now - ENDED_KEPT_MS);
      for (const mail of old) await this.remove(transaction, mail);
      return old.length;
    };
    while (await this.sql.transaction(forgetSome)) this.listener?.changed();
    const oldest = await this.sql.get<{ at: number | null }>(`SELECT min(state_at) AS at ${ended}`, this.#box);
    return oldest?.at ? oldest.at + ENDED_KEPT_MS : undefined;
  }

  async #change(transaction: SqlExecutor, before: StoredMail, after: StoredMail): Promise<void> {
    const { id, state, stateAt, tries, error } = after;
    const query = "UPDATE app_mail SET state = ?, state_at = ?, tries = ?, error = ? WHERE id = ?";
    await transaction.run(query, state, stateAt, tries, error, id);
    await this.#count(transaction, before, -1);
    await this.#count(transaction, after, 1);
    await new Pace().spend(MS_PER_CHANGE);
  }

  #count(transaction: SqlExecutor, { state, author, bytes }: StoredMail, sign: 1 | -1): Promise<void> {
    return transaction.run(
      `INSERT INTO app_mail_totals AS totals VALUES (?, ?, ?, ?, ?) ON CONFLICT (box, state, author)
       DO UPDATE SET messages = totals.messages + excluded.messages, bytes = totals.bytes + excluded.bytes`,
      ...[this.#box, state, author, sign, sign * bytes],
    );
  }

  async #makeRoom(transaction: SqlExecutor, { state, author }: StoredMail): Promise<void> {
    for (;;) {
      const oldest =
        isPast(await this.totals(transaction, state, author), MAIL_KEPT[state]) &&
        (await this.first(transaction, state, author));
      if (!oldest) return;
      await this.remove(transaction, oldest);
    }
  }
}

export const isPast = (totals: Totals, limit: Totals): boolean =>
  totals.messages > limit.messages || totals.bytes > limit.bytes;

export const together = (a: Totals, b: Totals): Totals => ({
  messages: a.messages + b.messages,
  bytes: a.bytes + b.bytes,
});

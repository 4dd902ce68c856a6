import {
  bytesOf,
  isPast,
  MAIL_KEPT,
  type NewMail,
  type Outbox,
  type Totals,
  together,
} from "../../database/mail/outbox.ts";
import { DAY_MS } from "../../lib/durations.ts";
import { figure } from "../../lib/words.ts";
import { ApiError } from "../../protocol/errors.ts";
import { formatMegabytes } from "../../protocol/limits.ts";
import type { SqlExecutor } from "../../storage/sql.ts";
import type { HeldWrites } from "../service.ts";
import { parseMessage, type ReadUpload } from "./message.ts";

/** A reminder that comes later than this does more harm than good, so a person decides. */
export const MAX_WAIT_DAYS = 3;
const AT_ONCE: Totals = { messages: 1000, bytes: 12_000_000 };

export const expiryFrom = (now: number): number => now + MAX_WAIT_DAYS * DAY_MS;

const inWords = ({ messages, bytes }: Totals) => `${figure(messages)} messages, with ${formatMegabytes(bytes)}`;

export const outboxFull = (): ApiError =>
  new ApiError("limit_reached", `This app's outbox is full: at most ${inWords(MAIL_KEPT.waiting)}, may wait in it`);

/** `ctx.email` for one transaction. */
export class MailWrites implements HeldWrites {
  readonly #outbox: Outbox;
  readonly #now: () => number;
  readonly #readUpload: ReadUpload;
  readonly #added: NewMail[] = [];
  #held: Totals = { messages: 0, bytes: 0 };
  #waiting: Totals | undefined;

  constructor(outbox: Outbox, now: () => number, readUpload: ReadUpload) {
    this.#outbox = outbox;
    this.#now = now;
    this.#readUpload = readUpload;
  }

  get isEmpty(): boolean {
    return this.#added.length === 0;
  }

  async request(argument: unknown): Promise<void> {
    const { recipients, letter } = await parseMessage(argument, this.#readUpload);
    this.#held = together(this.#held, { messages: recipients.length, bytes: recipients.length * bytesOf(letter) });
    if (isPast(this.#held, AT_ONCE))
      throw new ApiError(
        "limit_reached",
        `One transaction sends at most ${inWords(AT_ONCE)}. Send the rest from a job, in several transactions`,
      );
    this.#waiting ??= await this.#outbox.totals(this.#outbox.sql, "waiting", "app");
    if (isPast(together(this.#waiting, this.#held), MAIL_KEPT.waiting)) throw outboxFull();
    const at = this.#now();
    for (const to of recipients) this.#added.push({ author: "app", to, letter, at, expiresAt: expiryFrom(at) });
  }

  save(transaction: SqlExecutor): Promise<void> {
    return this.#outbox.add(transaction, this.#added);
  }

  committed(): void {
    this.#outbox.listener?.changed();
  }
}

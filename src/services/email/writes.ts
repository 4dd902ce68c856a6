import {
  bytesOf,
  digestOf,
  isPast,
  type Letter,
  MAIL_KEPT,
  type NewMail,
  type Outbox,
  type Totals,
  together,
} from "../../database/mail/outbox.ts";
import { sha256Hex } from "../../lib/digest.ts";
import { DAY_MS } from "../../lib/durations.ts";
import { Pace } from "../../lib/pace.ts";
import { figure } from "../../lib/words.ts";
import { ApiError, isApiError } from "../../protocol/errors.ts";
import { formatMegabytes } from "../../protocol/limits.ts";
import type { SqlExecutor } from "../../storage/sql.ts";
import type { WriteOrigin } from "../held-writes.ts";
import type { HeldWrites } from "../service.ts";
import { parseMessage, type ReadUpload } from "./message.ts";
import { MAX_MESSAGES_AT_ONCE } from "./recipients.ts";

/** A reminder that comes later than this does more harm than good, so a person decides. */
export const MAX_WAIT_DAYS = 3;
const AT_ONCE: Totals = { messages: MAX_MESSAGES_AT_ONCE, bytes: 12_000_000 };
const MS_PER_LOOK_UP = 0.05;

export const expiryFrom = (now: number): number => now + MAX_WAIT_DAYS * DAY_MS;

const inWords = ({ messages, bytes }: Totals) => `${figure(messages)} messages, with ${formatMegabytes(bytes)}`;

export const outboxFull = (): ApiError =>
  new ApiError("limit_reached", `This app's outbox is full: at most ${inWords(MAIL_KEPT.waiting)}, may wait in it`);

/** A message would hand the file to whoever it is sent to. Whoever uploaded it has had it already. */
async function checkAttached({ app, visitor }: WriteOrigin, key: string): Promise<void> {
  const file = visitor && (await app.findUpload?.(key));
  if (!file || file.ownerId === visitor.who?.userId) return;
  await app.checkUploadRead?.(file, visitor.who).catch((error) => {
    if (!isApiError(error) || error.code !== "forbidden") throw error;
    throw new ApiError("forbidden", `attachments: A visitor attaches only what they may download. ${error.message}`);
  });
}

/** `ctx.email` for one transaction. */
export class MailWrites implements HeldWrites {
  readonly #outbox: Outbox;
  readonly #origin: WriteOrigin;
  readonly #readUpload: ReadUpload;
  readonly #added: NewMail[] = [];
  /** As a job's `done` will be, for what this transaction sends. */
  readonly #done = new Map<string, number>();
  #held: Totals = { messages: 0, bytes: 0 };
  #waiting: Totals | undefined;

  constructor(outbox: Outbox, origin: WriteOrigin, readUpload: ReadUpload) {
    this.#outbox = outbox;
    this.#origin = origin;
    this.#readUpload = (key) => checkAttached(origin, key).then(() => readUpload(key));
  }

  get isEmpty(): boolean {
    return this.#held.messages === 0;
  }

  /** Gives why it has left any recipient out. */
  async request(argument: unknown): Promise<string[]> {
    const { jobTry, visitor } = this.#origin;
    const { recipients, skipped, letter } = await parseMessage(argument, this.#readUpload, !visitor || !!jobTry);
    const totalsOf = (messages: number) => ({ messages, bytes: messages * bytesOf(letter) });
    this.#held = together(this.#held, totalsOf(recipients.length));
    if (isPast(this.#held, AT_ONCE))
      throw new ApiError(
        "limit_reached",
        `One transaction sends at most ${inWords(AT_ONCE)}. Send the rest from a job, in several transactions`,
      );
    const at = this.#origin.now();
    const unsent = await this.#unsent(
      recipients.map((to) => ({ author: "app", to, letter, at, expiresAt: expiryFrom(at) })),
      letter,
    );
    this.#waiting ??= await this.#outbox.totals(this.#outbox.sql, "waiting", "app");
    this.#waiting = together(this.#waiting, totalsOf(unsent.length));
    if (isPast(this.#waiting, MAIL_KEPT.waiting)) throw outboxFull();
    this.#added.push(...unsent);
    return skipped;
  }

  async save(transaction: SqlExecutor): Promise<void> {
    if (this.#added.length > 0) await this.#outbox.add(transaction, this.#added);
  }

  committed(): void {
    for (const [name, times] of this.#done) this.#origin.jobTry?.done.set(name, times);
    this.#outbox.listener?.changed();
  }

  /** In a job, a message's key comes of what it says, so what an earlier try has queued is found and left out. */
  async #unsent(copies: NewMail[], letter: Letter): Promise<NewMail[]> {
    const { jobTry } = this.#origin;
    if (!jobTry) return copies;
    const said = digestOf(letter);
    const unsent: NewMail[] = [];
    for (const mail of copies) {
      const name = sha256Hex(`${jobTry.key} ${said} ${mail.to.address}`).slice(0, 32);
      const times = (this.#done.get(name) ?? jobTry.done.get(name) ?? 0) + 1;
      this.#done.set(name, times);
      const key = `${name}.${times}`;
      if (!(await this.#outbox.has(key))) unsent.push({ ...mail, key });
      await new Pace().spend(MS_PER_LOOK_UP);
    }
    return unsent;
  }
}

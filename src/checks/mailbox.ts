import type { Asked, OutsideRequest } from "../protocol/outside-calls.ts";

/** Holds requests for someone who cannot be called, and comes to ask for them: a test's guest, or another object. */
export class Mailbox<Answer, Request = OutsideRequest> {
  readonly #unread: Asked<Request>[] = [];
  readonly #waiting = new Map<number, (answer: Answer | undefined) => void>();
  #arrival = Promise.withResolvers<void>();
  #lastId = 0;
  #isClosed = false;

  /** Gives nothing once it is closed. */
  async ask(request: Request): Promise<Answer | undefined> {
    if (this.#isClosed) return undefined;
    const id = ++this.#lastId;
    this.#unread.push({ id, request });
    this.#arrival.resolve();
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  /** Waits for a request. Gives `null` once it is closed. */
  async next(): Promise<Asked<Request> | null> {
    while (!this.#isClosed && this.#unread.length === 0) {
      this.#arrival = Promise.withResolvers();
      await this.#arrival.promise;
    }
    return this.#unread.shift() ?? null;
  }

  answer(id: number, answer: Answer | undefined): void {
    this.#waiting.get(id)?.(answer);
    this.#waiting.delete(id);
  }

  close(): void {
    this.#isClosed = true;
    this.#unread.length = 0;
    for (const id of this.#waiting.keys()) this.answer(id, undefined);
    this.#arrival.resolve();
  }
}

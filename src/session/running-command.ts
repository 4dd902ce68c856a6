import { type CancelTimer, clock } from "../lib/clock.ts";
import type { ExecResult } from "../protocol/api.ts";

const ASK_EVERY_MS = 250;

/**
 * Asks the Worker whether its client is still there. The call fails once that request has been cancelled.
 * `isOpenEnded` tells that the script loops or sleeps.
 */
export type IsWaiting = (isOpenEnded: boolean) => boolean | Promise<boolean>;

export type Exec = (interrupt: AbortSignal, onOpenEnded: () => void) => Promise<ExecResult>;

/**
 * A command line. One that loops or sleeps is interrupted, as by Ctrl+C, once nobody has waited for it for `patienceMs`.
 * Any other runs to its end, so that a lost connection does not leave `tests && deploy` half done.
 */
export class RunningCommand {
  readonly result: Promise<ExecResult>;
  readonly #interrupt = new AbortController();
  readonly #ended = new AbortController();
  readonly #patienceMs: number;
  #isOpenEnded = false;
  #isAbandoned = false;
  #waiting = 0;
  #cancelAbandon: CancelTimer | undefined;

  constructor(exec: Exec, patienceMs: number, isInterrupted = false) {
    this.#patienceMs = patienceMs;
    if (isInterrupted) this.interrupt();
    const onOpenEnded = () => {
      this.#isOpenEnded = true;
      if (this.#isAbandoned) this.interrupt();
    };
    this.result = exec(this.#interrupt.signal, onOpenEnded).finally(() => {
      this.#ended.abort();
      this.#cancelAbandon?.();
    });
  }

  interrupt(): void {
    this.#interrupt.abort();
  }

  resultFor(isWaiting: IsWaiting): Promise<ExecResult> {
    void this.#watch(isWaiting);
    return this.result;
  }

  async #watch(isWaiting: IsWaiting): Promise<void> {
    const ended = this.#ended.signal;
    const ask = async () => isWaiting(this.#isOpenEnded);
    this.#waiting++;
    this.#isAbandoned = false;
    this.#cancelAbandon?.();
    do await clock.wait(ASK_EVERY_MS, ended);
    while (!ended.aborted && (await ask().catch(() => false)));
    if (--this.#waiting === 0 && !ended.aborted)
      this.#cancelAbandon = clock.after(this.#patienceMs, () => this.#abandon());
  }

  #abandon(): void {
    this.#isAbandoned = true;
    if (this.#isOpenEnded) this.interrupt();
  }
}

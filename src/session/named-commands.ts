import { LRUCache } from "lru-cache";
import type { ExecResult } from "../protocol/api.ts";
import { ApiError } from "../protocol/errors.ts";

const KEPT_RESULTS = 50;
const KEPT_CHARACTERS = 1_000_000;

/** The command lines that people have run under an id. They are kept while the project is in memory. */
export class NamedCommands {
  readonly #running = new Map<string, { result: Promise<ExecResult>; interrupt: AbortController }>();
  readonly #ended = new LRUCache<string, ExecResult>({
    max: KEPT_RESULTS,
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: ({ stdout, stderr }) => stdout.length + stderr.length + 1,
  });
  /** An interrupt can overtake the request that it is meant for. */
  readonly #forestalled = new LRUCache<string, true>({ max: KEPT_RESULTS });

  async run(accountId: string, id: string, exec: (interrupt: AbortSignal) => Promise<ExecResult>): Promise<ExecResult> {
    const key = `${accountId}/${id}`;
    if (this.#running.has(key)) throw new ApiError("conflict", "A command with this id is still running");
    const interrupt = new AbortController();
    if (this.#forestalled.delete(key)) interrupt.abort();
    this.#ended.delete(key);
    const result = exec(interrupt.signal);
    this.#running.set(key, { result, interrupt });
    try {
      this.#ended.set(key, await result);
      return result;
    } finally {
      this.#running.delete(key);
    }
  }

  interrupt(accountId: string, id: string): void {
    const key = `${accountId}/${id}`;
    const running = this.#running.get(key);
    if (running) running.interrupt.abort();
    else if (!this.#ended.has(key)) this.#forestalled.set(key, true);
  }

  /** Waits for a command that is still running. */
  async resultOf(accountId: string, id: string): Promise<ExecResult> {
    const key = `${accountId}/${id}`;
    const result = this.#running.get(key)?.result ?? this.#ended.get(key);
    if (!result) throw new ApiError("not_found", "This command is not running, and its output is no longer kept");
    return result;
  }
}

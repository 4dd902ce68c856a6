import { LRUCache } from "lru-cache";
import type { ExecResult } from "../protocol/api.ts";
import { ApiError } from "../protocol/errors.ts";
import { type Exec, type IsWaiting, RunningCommand } from "./running-command.ts";

const KEPT_RESULTS = 50;
const KEPT_CHARACTERS = 1_000_000;
/** A client that named its command can come back for it, as the page does after a reload. */
const RETURN_MS = 60_000;

/** The command lines that people have run under an id. They are kept while the project is in memory. */
export class NamedCommands {
  readonly #running = new Map<string, RunningCommand>();
  readonly #ended = new LRUCache<string, ExecResult>({
    max: KEPT_RESULTS,
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: ({ stdout, stderr }) => stdout.length + stderr.length + 1,
  });
  /** An interrupt can overtake the request that it is meant for. */
  readonly #forestalled = new LRUCache<string, true>({ max: KEPT_RESULTS });

  async run(accountId: string, id: string | undefined, exec: Exec, isWaiting: IsWaiting): Promise<ExecResult> {
    if (id === undefined) return new RunningCommand(exec, 0).resultFor(isWaiting);
    const key = `${accountId}/${id}`;
    if (this.#running.has(key)) throw new ApiError("conflict", "A command with this id is still running");
    this.#ended.delete(key);
    const running = new RunningCommand(exec, RETURN_MS, this.#forestalled.delete(key));
    const result = running.resultFor(isWaiting);
    this.#running.set(key, running);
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
    if (running) running.interrupt();
    else if (!this.#ended.has(key)) this.#forestalled.set(key, true);
  }

  /** Waits for a command that is still running. */
  async resultOf(accountId: string, id: string, isWaiting: IsWaiting): Promise<ExecResult> {
    const key = `${accountId}/${id}`;
    const result = this.#running.get(key)?.resultFor(isWaiting) ?? this.#ended.get(key);
    if (!result) throw new ApiError("not_found", "This command is not running, and its output is no longer kept");
    return result;
  }
}

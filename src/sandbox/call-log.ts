import * as z from "zod";
import { clock } from "../lib/clock.ts";
import { clip } from "../lib/words.ts";
import { GuestError } from "./errors.ts";
import type { GuestCall } from "./guest-call.ts";

const KEPT_LOG_ENTRIES = 200;
const MAX_LOG_ENTRIES = 5000;
export const MAX_LOG_CHARACTERS = 4000;

const Logged = z.object({
  level: z.enum(["info", "warn", "error"]),
  message: z.string(),
  data: z.json().optional(),
  stack: z.string().optional(),
});

/** What one call writes to the log, within its limits. */
export class CallLog {
  readonly #onLog: GuestCall["onLog"];
  #count = 0;

  constructor(onLog: GuestCall["onLog"]) {
    this.#onLog = onLog;
  }

  /** Gives the error that ends a call which has written too much. */
  add(argument: unknown): GuestError | undefined {
    const { level, message, data, stack } = Logged.parse(argument);
    const at = clock.iso();
    if (++this.#count <= KEPT_LOG_ENTRIES) {
      const json = JSON.stringify(data) ?? "";
      const entry = {
        at,
        level,
        message: clip(message, MAX_LOG_CHARACTERS),
        data: json === clip(json, MAX_LOG_CHARACTERS) ? data : clip(json, MAX_LOG_CHARACTERS),
      };
      this.#onLog(entry, stack?.slice(0, MAX_LOG_CHARACTERS));
    } else if (this.#count === KEPT_LOG_ENTRIES + 1) {
      this.#onLog({ at, level: "warn", message: `Only a call's first ${KEPT_LOG_ENTRIES} log entries are kept` });
    }
    if (this.#count <= MAX_LOG_ENTRIES) return undefined;
    return new GuestError("logs", `The code wrote more than ${MAX_LOG_ENTRIES} log entries in one call`);
  }
}

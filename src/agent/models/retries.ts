import type { AssistantMessage } from "@earendil-works/pi-ai";
import { clock } from "../../lib/clock.ts";
import { counted } from "../../lib/words.ts";
import { LONG_WAIT, SILENT } from "./errors.ts";
import { classifyFailure, errorOf, providerWords, retryableText, waitNamedIn } from "./failures.ts";

const MAX_RETRIES = 4;
const FIRST_WAIT_MS = 2000;
/** A run holds up its project's queue while it waits. */
const MAX_WAIT_MS = 120_000;

/** How long a response asks the client to wait. */
export function waitAskedBy(headers: Headers): number | undefined {
  const text = headers.get("retry-after") ?? "";
  const waits = [
    Number.parseFloat(headers.get("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - clock.now(),
  ];
  return waits.find((ms) => Number.isFinite(ms) && ms >= 0);
}

function inWords(ms: number): string {
  const minutes = Math.ceil(ms / 60_000);
  return minutes > 120 ? counted(Math.ceil(minutes / 60), "hour") : counted(minutes, "minute");
}

/** Decides whether, and when, pi sends a failed request again. */
export class Retries {
  #isAllowed = true;
  #waitMs = FIRST_WAIT_MS;
  /** The errors since the last request that had none. */
  #errors: string[] = [];

  /** pi doubles its first delay for each attempt, up to its longest. With both the same, it waits just that long. */
  get policy() {
    const ms = this.#waitMs;
    return { enabled: this.#isAllowed, maxRetries: MAX_RETRIES, baseDelayMs: ms, maxAgentDelayMs: ms };
  }

  /** Takes each reply before pi does, and words its error so that pi agrees. */
  note(reply: AssistantMessage, askedMs: number | undefined): void {
    const error = errorOf(reply);
    if (error === undefined || classifyFailure(error) !== "unavailable") {
      [this.#isAllowed, this.#waitMs, this.#errors] = [error === undefined, FIRST_WAIT_MS, []];
      return;
    }
    const asked = askedMs ?? waitNamedIn(error) ?? 0;
    // Each silence takes minutes.
    const isSilentAgain = error.startsWith(SILENT) && this.#errors.includes(error);
    this.#isAllowed = asked <= MAX_WAIT_MS && !isSilentAgain;
    this.#waitMs = Math.max(Math.ceil(asked), FIRST_WAIT_MS * 2 ** Math.min(this.#errors.length, MAX_RETRIES - 1));
    this.#errors.push(error);
    reply.errorMessage =
      asked > MAX_WAIT_MS ? `${LONG_WAIT}, of ${inWords(asked)}: ${providerWords(error)}` : retryableText(error);
  }
}

import type { AssistantMessage } from "@earendil-works/pi-ai";
import { isContextOverflow } from "@earendil-works/pi-ai/utils/overflow";
import { isRetryableAssistantError } from "@earendil-works/pi-ai/utils/retry";
import type { RunFailure } from "../../protocol/chat.ts";

export type ModelFailure = Exclude<RunFailure, "limit" | "steered" | "internal">;

// pi-ai reports a provider's failure as text alone. Order matters: Zen answers 401 for a wrong model or an empty balance.
const PATTERNS: [ModelFailure, RegExp][] = [
  [
    "quota",
    /UsageLimitError|CreditsError|FreeTierError|insufficient[_ ](?:quota|balance|credits|funds)|credit balance|(?:monthly|weekly) (?:usage )?limit|exceeded your current quota|out of budget|^\D{0,60}\b402\b/i,
  ],
  [
    "bad_model",
    /ModelError|model_not_found|not a valid model|unknown model|no such model|\bmodel\b.{0,100}(?:not found|does not exist|is not supported)|^\D{0,60}\b404\b/i,
  ],
  [
    "bad_key",
    /AuthError|authentication_error|API_KEY_INVALID|(?:invalid|incorrect)[_ ](?:x-)?api[_ -]key|API key not valid|^\D{0,60}\b40[13]\b/i,
  ],
];

const SHORT_WAIT = /(?:try again|retry) in [\d.]+ ?(?:ms|s|seconds?)\b/i;

/** A limit that lifts in moments, although its text may speak of quotas and billing. */
const shortWaitIn = (text: string) => (/per.?day/i.test(text) ? undefined : SHORT_WAIT.exec(text)?.[0]);

const replyOf = (errorMessage: string) => ({ stopReason: "error", errorMessage }) as AssistantMessage;

/** pi retries by an error's text, and never one that mentions billing. */
export function retryableText(errorMessage: string): string {
  const wait = shortWaitIn(errorMessage);
  return wait && !isRetryableAssistantError(replyOf(errorMessage)) ? `Rate limit reached: ${wait}` : errorMessage;
}

export function classifyFailure(errorMessage: string): ModelFailure {
  const message = replyOf(errorMessage);
  if (isContextOverflow(message)) return "context";
  if (shortWaitIn(errorMessage)) return "unavailable";
  const known = PATTERNS.find(([, pattern]) => pattern.test(errorMessage));
  return known?.[0] ?? (isRetryableAssistantError(message) ? "unavailable" : "rejected");
}

/** What went wrong and what to do about it, for the person. */
export function explainFailure(failure: ModelFailure, providerName: string, modelId: string): string {
  return {
    bad_key: `${providerName} did not accept the model key. Check the key, then try again.`,
    bad_model: `${providerName} does not offer the model ${modelId} to this key. Pick another model.`,
    quota: `The quota or credit of this key at ${providerName} is used up. Add to it, or use another key.`,
    unavailable: `${providerName} is overloaded or out of reach, and retries did not help. Try again in a while.`,
    context: `This is more than ${modelId} can read at once. Send less, or pick a model with a larger context.`,
    rejected: `The request to ${providerName} failed. Try again, or pick another model.`,
  }[failure];
}

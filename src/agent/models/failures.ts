import type { AssistantMessage } from "@earendil-works/pi-ai";
import { isContextOverflow } from "@earendil-works/pi-ai/utils/overflow";
import { isRetryableAssistantError } from "@earendil-works/pi-ai/utils/retry";
import type { RunFailure } from "../../protocol/chat.ts";

type ModelFailure = Exclude<RunFailure, "limit" | "steered" | "internal">;

// pi-ai reports a provider's failure as text alone. The first that matches decides, and words come before statuses: Zen
// answers 401 for a wrong model, and OpenRouter 403 for a spent budget or a flagged message.
const PATTERNS: [ModelFailure, RegExp][] = [
  // No credit is left.
  ["quota", /CreditsError|insufficient[_ ](?:quota|balance|credits|funds)|credit[_ ]balance|credits are depleted/i],
  // A cap on spending is reached.
  [
    "quota",
    /(?:spend|usage)_limit_|API usage limits|spending cap|(?:key limit|budget(?: limit)?) exceeded|out of budget/i,
  ],
  // A plan's allowance is used.
  ["quota", /UsageLimitError|FreeTierError|(?:monthly|weekly) (?:usage )?limit|exceeded your current quota/i],
  ["quota", /^\D{0,60}\b402\b/],
  // The request came from a country that is not served. On Cloudflare, that is where the project's object runs.
  ["bad_model", /unsupported_country|location is not supported|not available in your region|Request not allowed/i],
  ["bad_model", /ModelError|model_not_found|not a valid model|unknown model|no such model/i],
  ["bad_model", /\bmodel\b.{0,100}(?:not found|does not exist|is not supported)|^\D{0,60}\b404\b/i],
  ["rejected", /requires moderation/i],
  ["bad_key", /AuthError|authentication_error|API_KEY_INVALID|(?:invalid|incorrect)[_ ](?:x-)?api[_ -]key/i],
  ["bad_key", /API key not valid|^\D{0,60}\b40[13]\b/i],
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
    bad_model: `${providerName} does not offer the model ${modelId} to this key, or in this region. Pick another model.`,
    quota: `The quota or credit of this key at ${providerName} is used up. Add to it, or use another key.`,
    unavailable: `${providerName} is overloaded or out of reach, and retries did not help. Try again in a while.`,
    context: `This is more than ${modelId} can read at once. Send less, or pick a model with a larger context.`,
    rejected: `The request to ${providerName} failed. Try again, or pick another model.`,
  }[failure];
}

/** A pattern, since a long body arrives cut off and would not parse. */
const MESSAGE_FIELDS = ["message", "detail", "error"].map(
  (name) => new RegExp(`"${name}"\\s*:\\s*"((?:[^"\\\\]|\\\\.)*)`),
);

const ESCAPES: Record<string, string> = { n: " ", r: " ", t: " " };

const unescaped = (text: string) =>
  text.replace(/\\(?:u([\da-f]{4})|(.))/gi, (_, code?: string, letter = "") =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[letter] ?? letter),
  );

/** A provider's failure without the JSON or HTML that it came in: its status, and its own sentence if it has one. */
export function providerWords(errorMessage: string): string {
  const start = errorMessage.search(/(?:\[\s*)?\{\s*["}]|<(?:!doctype|html|head|body)\b/i);
  if (start < 0) return errorMessage;
  const body = errorMessage.slice(start);
  const field = MESSAGE_FIELDS.map((pattern) => pattern.exec(body)?.[1]).find(Boolean);
  // Gemini's message is itself JSON.
  const said = field ? providerWords(unescaped(field)) : /<title>([^<]*)/i.exec(body)?.[1];
  return [errorMessage.slice(0, start).replace(/[\s:]+$/, ""), said?.trim()].filter(Boolean).join(": ");
}

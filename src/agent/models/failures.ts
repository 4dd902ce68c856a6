import type { AssistantMessage } from "@earendil-works/pi-ai";
import { isContextOverflow } from "@earendil-works/pi-ai/utils/overflow";
import { isRetryableAssistantError } from "@earendil-works/pi-ai/utils/retry";
import type { RunFailure } from "../../protocol/chat.ts";
import { MIN_CONTEXT_TOKENS } from "../../protocol/limits.ts";
import { LONG_WAIT, SILENT, SMALL_WINDOW } from "./errors.ts";
import { STALE_REASONING } from "./history.ts";

export const errorOf = (reply: AssistantMessage): string | undefined =>
  reply.stopReason === "error" ? (reply.errorMessage ?? "") : undefined;

type ModelFailure = Exclude<RunFailure, "limit" | "steered" | "internal">;

interface Cause {
  failure: ModelFailure;
  pattern: RegExp;
  advice(providerName: string, modelId: string): string;
}

/** Causes that have advice of their own. They come before all other patterns. */
const CAUSES: Cause[] = [
  {
    failure: "context",
    pattern: new RegExp(SMALL_WINDOW),
    advice: (provider, model) =>
      `${provider} runs ${model} with too small a context: the agent needs ${MIN_CONTEXT_TOKENS.toLocaleString("en-US")} tokens. ` +
      "Raise it and load the model again. The setting is OLLAMA_CONTEXT_LENGTH in Ollama, Context Length in LM Studio, " +
      "--ctx-size in llama.cpp and --max-model-len in vLLM.",
  },
  {
    failure: "unavailable",
    pattern: new RegExp(SILENT),
    advice: (provider) =>
      `${provider} stopped answering. Try again, or pick another model. If the server is only slow, raise MODEL_IDLE_SECONDS.`,
  },
  {
    failure: "unavailable",
    pattern: new RegExp(LONG_WAIT),
    advice: (provider) =>
      `${provider} takes no more requests for now. Try again after the wait, or pick another model.`,
  },
  {
    failure: "bad_model",
    pattern: /explicit opt.?in|DataPolicyError|matching your (?:data policy|guardrail)/i,
    advice: (provider, model) =>
      `${provider} serves ${model} only once you agree to its terms. Opt in at your account there, or pick another model.`,
  },
  {
    // On Cloudflare, the country is where the project's object runs.
    failure: "bad_model",
    pattern:
      /RegionError|unsupported_country|location is not supported|(?:available|supported) in your (?:region|country)/i,
    advice: (provider, model) =>
      `${provider} does not offer the model ${model} in the country that the builder runs in. Pick another model.`,
  },
  {
    failure: "bad_model",
    pattern: /does not support tools|support tool use|enable-auto-tool-choice|requires --jinja/i,
    advice: (provider, model) =>
      `${provider} does not let ${model} call tools, which the agent needs. Turn that on in the server, or pick another model.`,
  },
  {
    failure: "bad_model",
    pattern: /requires more system memory/i,
    advice: (provider, model) => `${provider} has too little memory for ${model}. Pick a smaller model.`,
  },
];

const causeOf = (errorMessage: string) => CAUSES.find(({ pattern }) => pattern.test(errorMessage));

/** Whether a shorter history would fail in the same way. */
export const isFaultOfServer = (errorMessage: string): boolean => causeOf(errorMessage) !== undefined;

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
  ["rejected", STALE_REASONING],
  ["bad_model", /Request not allowed/i],
  ["bad_model", /ModelError|model_not_found|not a valid model|unknown model|no such model/i],
  ["bad_model", /\bmodel\b.{0,100}(?:not found|does not exist|is not supported)|^\D{0,60}\b404\b/i],
  ["rejected", /requires moderation/i],
  ["bad_key", /AuthError|authentication_error|API_KEY_INVALID|(?:invalid|incorrect)[_ ](?:x-)?api[_ -]key/i],
  ["bad_key", /API key not valid|^\D{0,60}\b40[13]\b/i],
  // A gateway passes on a refusal in the same words as an outage.
  [
    "rejected",
    /^\D{0,60}\b4(?:00|22)\b(?=.*(?:invalid_request|Provider returned error))(?!.*(?:overloaded|rate.?limit))/is,
  ],
  ["unavailable", /^\D{0,60}\b(?:408|5[023]\d)\b(?! tokens)/],
];

const SHORT_WAIT = /(?:try again|retry) in (?:(\d+)m)?([\d.]+) ?(ms|s|seconds?)\b/i;

/** The wait that an error's own words ask for, in milliseconds. */
export function waitNamedIn(errorMessage: string): number | undefined {
  const [, minutes = 0, amount, unit] = SHORT_WAIT.exec(errorMessage) ?? [];
  return Number(minutes) * 60_000 + Number(amount) * (unit === "ms" ? 1 : 1000) || undefined;
}

/** A limit that lifts in moments, although its text may speak of quotas and billing. */
const shortWaitIn = (text: string) => (/per.?day/i.test(text) ? undefined : SHORT_WAIT.exec(text)?.[0]);

const replyOf = (errorMessage: string) => ({ stopReason: "error", errorMessage }) as AssistantMessage;

/** Words a passing failure for pi, which retries by an error's text, and never one that mentions billing. */
export function retryableText(errorMessage: string): string {
  if (isRetryableAssistantError(replyOf(errorMessage))) return errorMessage;
  const wait = shortWaitIn(errorMessage);
  return wait ? `Rate limit reached: ${wait}` : `Server error: ${errorMessage}`;
}

export function classifyFailure(errorMessage: string): ModelFailure {
  const cause = causeOf(errorMessage);
  if (cause) return cause.failure;
  const message = replyOf(errorMessage);
  if (isContextOverflow(message)) return "context";
  if (shortWaitIn(errorMessage)) return "unavailable";
  const known = PATTERNS.find(([, pattern]) => pattern.test(errorMessage));
  return known?.[0] ?? (isRetryableAssistantError(message) ? "unavailable" : "rejected");
}

/** What went wrong and what to do about it, for the person. */
export function explainFailure(errorMessage: string, providerName: string, modelId: string): string {
  const cause = causeOf(errorMessage);
  if (cause) return cause.advice(providerName, modelId);
  return {
    bad_key: `${providerName} did not accept the model key. Check the key, then try again.`,
    bad_model: `${providerName} does not offer the model ${modelId} to this key, or in this region. Pick another model.`,
    quota: `The quota or credit of this key at ${providerName} is used up. Add to it, or use another key.`,
    unavailable: `${providerName} is overloaded or out of reach, and retries did not help. Try again in a while.`,
    context: `This is more than ${modelId} can read at once. Send less, or pick a model with a larger context.`,
    rejected: `The request to ${providerName} failed. Try again, or pick another model.`,
  }[classifyFailure(errorMessage)];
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

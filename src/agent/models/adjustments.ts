import type { Api, Model } from "@earendil-works/pi-ai";

/** With less, a reply cannot hold a file. */
const MIN_OUTPUT_TOKENS = 2000;

/** The balance falls with each request. */
const SHARE_OF_BALANCE = 0.9;

const AFFORDABLE = /can only afford (\d+)/i;
const OUTPUT_LIMIT =
  /max_(?:completion_|output_)?tokens\b.{0,60}?(?:less than or equal to|at most|<=|\[1,|: \d+ >)\W{0,2}(\d+)/i;

const UNKNOWN_FIELDS: [RegExp, Record<string, unknown>][] = [
  [/stream_options/, { supportsUsageInStreaming: false }],
  [/max_tokens\b.{0,60}\buse\W+max_completion_tokens/i, { maxTokensField: "max_completion_tokens" }],
];

/** The model with the change that a refusal asks for, if it asks for one that is not yet made. */
export function adjustedFor(error: string, model: Model<Api>): Model<Api> | undefined {
  const maxTokens =
    Math.floor(Number(AFFORDABLE.exec(error)?.[1]) * SHARE_OF_BALANCE) || Number(OUTPUT_LIMIT.exec(error)?.[1]);
  if (maxTokens >= MIN_OUTPUT_TOKENS && maxTokens < model.maxTokens) return { ...model, maxTokens };

  if (model.provider !== "custom") return undefined;
  const isNew = ([name, value]: [string, unknown]) => Reflect.get(model.compat ?? {}, name) !== value;
  const change = UNKNOWN_FIELDS.find(([pattern, compat]) => pattern.test(error) && Object.entries(compat).some(isNew));
  return change && { ...model, compat: { ...model.compat, ...change[1] } };
}

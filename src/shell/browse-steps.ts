import type { BrowseStep } from "../operations/browse.ts";
import { ApiError } from "../protocol/errors.ts";
import type { ElementAction, LocatorStep, PageStep } from "../protocol/headless.ts";

const MAX_WAIT_MS = 60_000;

/** How many words follow each verb. */
const VERBS = { click: 1, check: 1, uncheck: 1, fill: 2, select: 2, press: 1, submit: 0, goto: 1, wait: 1, as: 1 };
const isVerb = (word: string): word is keyof typeof VERBS => Object.hasOwn(VERBS, word);

/** `Delete#2` is the second of that name. */
function targetOf(action: ElementAction, word: string): LocatorStep[] {
  const [, text = word, position] = /^(.*\S)#([1-9]\d*)$/.exec(word) ?? [];
  const by = action === "fill" || action === "select" ? "label" : "control";
  return [{ by, pattern: { text } }, ...(position ? [{ by: "nth", index: Number(position) - 1 } as const] : [])];
}

function stepOf(verb: keyof typeof VERBS, [first = "", value]: string[]): PageStep | { do: "as"; user: string } {
  if (verb === "as") return { do: verb, user: first };
  if (verb === "goto") return { do: verb, path: first };
  if (verb === "press") return { do: verb, value: first };
  if (verb !== "wait") return { do: verb, target: first ? targetOf(verb, first) : undefined, value };
  if (/^\d+$/.test(first) && Number(first) <= MAX_WAIT_MS) return { do: verb, ms: Number(first) };
  throw new ApiError("bad_request", `wait takes milliseconds, up to ${MAX_WAIT_MS}`);
}

export function parseSteps(words: string[]): BrowseStep[] {
  const steps: BrowseStep[] = [];
  const rest = [...words];
  for (let verb = rest.shift(); verb !== undefined; verb = rest.shift()) {
    if (!isVerb(verb)) {
      throw new ApiError(
        "bad_request",
        `"${verb}" is not a step. Use ${Object.keys(VERBS).join(", ")}, and quote a name that has spaces`,
      );
    }
    const count = verb === "submit" && rest[0] !== undefined && !isVerb(rest[0]) ? 1 : VERBS[verb];
    const given = rest.splice(0, count);
    if (given.length < count)
      throw new ApiError("bad_request", `${verb} needs ${count === 1 ? "one argument" : "two arguments"}`);
    steps.push({ ...stepOf(verb, given), words: [verb, ...given.map((word) => JSON.stringify(word))].join(" ") });
  }
  return steps;
}

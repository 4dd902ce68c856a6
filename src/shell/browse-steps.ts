import { posix } from "node:path";
import { lookup } from "mrmime";
import { DURATION_RULE, parseDuration } from "../lib/durations.ts";
import type { BrowseStep } from "../operations/browse.ts";
import { ApiError } from "../protocol/errors.ts";
import type { LocatorStep } from "../protocol/headless.ts";
import { formatMegabytes, MAX_UPLOAD_BYTES } from "../protocol/limits.ts";

const MAX_WAIT_MS = 60_000;
/** A sun over a field, 160 by 120, for a project that has no picture to upload. */
const SAMPLE = {
  name: "sample.png",
  base64:
    "iVBORw0KGgoAAAANSUhEUgAAAKAAAAB4AgMAAAAIzBH8AAAACVBMVEWWyPBQllr6yEYlZs5LAAAAeklEQVR42u3VsQ2AIBRFUULJKO7jPo5CSZhSQ1BLbiJY3Vef8PMTeIRgjPk7tdaDuHTBAg9ER8YG8xhuDVY4GcyOHeZpMHVY4C7jbTC83XBtCuMDs1C46poteAr4Fc4vANw9vM1wP+LG5R2OfwVjzLfsMEKhUCgUvjkBl7TYI6bJEpwAAAAASUVORK5CYII=",
};

/** Pictures, and uploads. */
const MAX_FILES = 4;
const WIDTHS = { min: 240, max: 1920 };

/** How many words follow each verb. */
const SIMULATED = {
  click: 1,
  check: 1,
  uncheck: 1,
  fill: 2,
  type: 2,
  select: 2,
  press: 1,
  submit: 0,
  goto: 1,
  wait: 1,
  as: 1,
  advance: 1,
  fake: 2,
};
const REAL = { drag: 2, upload: 2, shot: 0, reload: 0 };
const VERBS = { ...SIMULATED, ...REAL };
type Verb = keyof typeof VERBS;
const isVerb = (word: string): word is Verb => Object.hasOwn(VERBS, word);

type ReadFile = (path: string) => Promise<Uint8Array>;
type WithoutWords<Step> = Step extends unknown ? Omit<Step, "words"> : never;

const refusal = (message: string) => new ApiError("bad_request", message);

/** `Delete#2` is the second of that name. */
function targetOf(by: "label" | "control" | "item", word: string): LocatorStep[] {
  const [, text = word, position] = /^(.*\S)#([1-9]\d*)$/.exec(word) ?? [];
  return [{ by, pattern: { text } }, ...(position ? [{ by: "nth", index: Number(position) - 1 } as const] : [])];
}

function wholeNumber(word: string, min: number, max: number, rule: string): number {
  if (/^\d+$/.test(word) && Number(word) >= min && Number(word) <= max) return Number(word);
  throw refusal(rule);
}

async function fileAt(path: string, read: ReadFile) {
  const bytes = await read(path).catch(() => {
    if (path === SAMPLE.name) return Buffer.from(SAMPLE.base64, "base64");
    throw refusal(`There is no file ${path} to upload. For a picture, give ${SAMPLE.name}`);
  });
  if (bytes.length > MAX_UPLOAD_BYTES)
    throw refusal(`upload takes a file of at most ${formatMegabytes(MAX_UPLOAD_BYTES)}`);
  return { name: posix.basename(path), type: lookup(path) ?? "", base64: Buffer.from(bytes).toString("base64") };
}

async function stepOf(verb: Verb, [first = "", value]: string[], read: ReadFile): Promise<WithoutWords<BrowseStep>> {
  const { min, max } = WIDTHS;
  switch (verb) {
    case "as":
      return { do: verb, user: first };
    case "goto":
      return { do: verb, path: first };
    case "press":
      return { do: verb, value: first };
    case "reload":
      return { do: verb };
    case "wait":
      return { do: verb, ms: wholeNumber(first, 0, MAX_WAIT_MS, `wait takes milliseconds, up to ${MAX_WAIT_MS}`) };
    case "advance": {
      const ms = parseDuration(first);
      if (ms === undefined) throw refusal(`advance takes ${DURATION_RULE}`);
      return { do: verb, ms };
    }
    case "fake":
      return { do: verb, address: first, answer: value ?? "" };
    case "shot":
      return {
        do: verb,
        width: first ? wholeNumber(first, min, max, `shot takes a width from ${min} to ${max}`) : undefined,
      };
    case "drag":
      return { do: verb, from: targetOf("item", first), to: targetOf("item", value ?? "") };
    case "upload":
      return { do: verb, target: targetOf("control", first), file: await fileAt(value ?? "", read) };
    default: {
      const by = ["fill", "type", "select"].includes(verb) ? "label" : "control";
      return { do: verb, target: first ? targetOf(by, first) : undefined, value };
    }
  }
}

/** `submit` takes a name and `shot` a width, if one follows. Without --real, that name may be `type` or a real step's. */
function countAfter(verb: Verb, [next, afterNext]: string[], isReal: boolean): number {
  if (verb === "shot") return Number(/^\d/.test(next ?? ""));
  if (verb !== "submit" || next === undefined) return VERBS[verb];
  // So may these, unless what follows is no step.
  if (next === "advance" || next === "fake") return Number(afterNext === undefined || isVerb(afterNext));
  return Number(!isVerb(next) || (!isReal && (next === "type" || next in REAL)));
}

export async function parseSteps(words: string[], isReal: boolean, read: ReadFile): Promise<BrowseStep[]> {
  const steps: BrowseStep[] = [];
  const rest = [...words];
  for (let verb = rest.shift(); verb !== undefined; verb = rest.shift()) {
    const verbs = Object.keys(isReal ? VERBS : SIMULATED).join(", ");
    if (!isVerb(verb)) throw refusal(`"${verb}" is not a step. Use ${verbs}, and quote a name that has spaces`);
    if (verb in REAL && !isReal) throw refusal(`${verb} needs a real browser: use browse --real`);
    const count = countAfter(verb, rest, isReal);
    const given = rest.splice(0, count);
    if (given.length < count) throw refusal(`${verb} needs ${count === 1 ? "one argument" : "two arguments"}`);
    steps.push({
      ...(await stepOf(verb, given, read)),
      words: [verb, ...given.map((word) => JSON.stringify(word))].join(" "),
    });
    if ((verb === "shot" || verb === "upload") && steps.filter((step) => step.do === verb).length > MAX_FILES)
      throw refusal(`One browse has at most ${MAX_FILES} steps of ${verb}`);
  }
  return steps;
}

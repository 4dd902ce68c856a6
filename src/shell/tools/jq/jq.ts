import type { Command } from "just-bash/browser";
import { ToolError } from "../errors.ts";
import { textLinesIn } from "../scan.ts";
import { checkLength, fromBytes, toBytes } from "../strings.ts";
import { type Run, tool } from "../tool.ts";
import type { Paced } from "../work.ts";
import { checkNames, Evaluator, type Scope, scopeAfter } from "./evaluate.ts";
import { collected, type Flow, isTrue, JqError, type Json, parseJson, stringify, writeJson } from "./json.ts";
import { charged } from "./operations.ts";
import { parseFilter } from "./parse.ts";
import { PRELUDE } from "./prelude.ts";

const RUN_ERROR = 5;
const NO_RESULT = 4;

const LIBRARY = parseFilter(PRELUDE);
/** Each takes a name and a value. */
const PAIRS = ["arg", "argjson", "slurpfile", "rawfile"];

async function scopeOf(run: Run): Promise<Scope> {
  const named = new Map<string, Json>();
  for (const { key, value: pair } of run.flags.given.filter(({ key }) => PAIRS.includes(key))) {
    const name = pair.split("\0", 1)[0] ?? "";
    const given = pair.slice(name.length + 1);
    const bytes = key.endsWith("file") ? await run.bytesOrEnd(given) : toBytes(given);
    const values =
      key === "arg" || key === "rawfile"
        ? [fromBytes(bytes)]
        : await run.work.finish(collected(parseJson(bytes, run.work), run.work));
    if (key === "argjson" && values.length !== 1) throw new ToolError("invalid JSON text passed to --argjson");
    named.set(name, key === "slurpfile" ? values : (values[0] ?? null));
  }
  const environment = new Map(Object.entries(run.context.exportedEnv ?? {}));
  const args = new Map<string, Json>().set("positional", []).set("named", named);
  const variables: [string, Json][] = [["ENV", environment], ["ARGS", args], ...named];
  return scopeAfter(
    LIBRARY,
    variables.reduce<Scope>((outer, [name, value]) => ({ name: `$${name}`, outer, value }), undefined),
  );
}

/** Each file is parsed alone, and so needs no copy. */
function* inputsOf(files: string[], { flags, work }: Run): Flow<Json> {
  function* values(): Flow<Json> {
    for (const bytes of files) yield* parseJson(bytes, work);
  }
  if (flags.has("R")) {
    const all = files.join("");
    for (const text of flags.has("s") ? [fromBytes(all)] : textLinesIn(all, work)) yield charged(text, work);
  } else if (flags.has("s")) yield yield* collected(values(), work);
  else yield* values();
}

function printerOf(run: Run): (value: Json) => Paced<void> {
  const { flags, work } = run;
  const indent = flags.has("c") ? "" : flags.has("tab") ? "\t" : " ".repeat(Math.min(7, flags.count("indent") ?? 2));
  const [isAscii, sortsKeys, end] = [flags.has("a"), flags.has("S"), flags.has("j") ? "" : "\n"];
  const isRaw = flags.has("r", "j") && !isAscii;
  const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const add = (text: string) => run.print(isAscii ? text.replace(/[^\0-\x7f]/g, escaped) : text);
  return function* (value) {
    if (isRaw && typeof value === "string") add(value);
    else yield* writeJson(value, add, work, indent, sortsKeys);
    add(end);
    if (work.takes(typeof value === "string" ? 30 + (value.length >> 2) : 30)) yield;
  };
}

async function runFilter(run: Run): Promise<void> {
  const { flags, work } = run;
  const first = flags.operands.shift();
  const source = flags.has("f") ? await run.readOrEnd(first ?? "") : (first ?? ".");
  work.spend(200 * source.length);
  const [filter, scope] = [parseFilter(source), await scopeOf(run)];
  checkNames(filter, scope);
  const files: string[] = [];
  const readsInput = !flags.has("n") || source.includes("input");
  for await (const { bytes } of readsInput ? run.inputs() : []) {
    files.push(bytes);
    checkLength(files.reduce((sum, { length }) => sum + length, 0));
  }
  const inputs = inputsOf(files, run);
  const [evaluator, print] = [new Evaluator(work, inputs), printerOf(run)];
  let last: Json | undefined;

  function* printResults(input: Json): Paced<void> {
    const held = work.held;
    try {
      for (const value of evaluator.values(filter, input, scope)) {
        if (value === undefined) {
          yield;
          continue;
        }
        last = value;
        yield* print(value);
        work.held = held;
      }
    } catch (error) {
      if (!(error instanceof JqError)) throw error;
      work.spend(400);
      run.fail(
        `error: ${typeof error.value === "string" ? error.value : `${stringify(error.value, work)} (not a string)`}`,
        RUN_ERROR,
      );
    }
  }

  function* printAll(): Paced<void> {
    const held = work.held;
    for (const input of flags.has("n") ? [null] : inputs) {
      if (input === undefined || work.takes(30)) yield;
      if (input === undefined) continue;
      yield* printResults(input);
      work.held = held;
    }
  }
  await work.finish(printAll());
  if (flags.has("e")) run.exitCode ||= last === undefined ? NO_RESULT : Number(!isTrue(last));
}

const filtering = tool({
  name: "jq",
  flags: `r,raw-output j,join-output c,compact-output a,ascii-output S,sort-keys tab indent= n,null-input s,slurp
    R,raw-input e,exit-status f,from-file M,monochrome-output unbuffered ${PAIRS.map((name) => `${name}=`).join(" ")}`,
  approximates:
    /^(--(json)?args|--ascii|--color|--monochrome|-C|label|a pattern with (a computed key|\?\/\/)|the modifiers .*|the function .*)$/,
  errorCode: 2,
  run: (run) =>
    runFilter(run).catch((error) => {
      throw error instanceof JqError ? new ToolError(`error: ${error.message}`, RUN_ERROR) : error;
    }),
});

export const jq: Command = {
  name: "jq",
  execute(args, context) {
    const single = [];
    for (let at = 0; at < args.length; at++) {
      const isPair = PAIRS.some((name) => args[at] === `--${name}`) && at + 2 < args.length;
      single.push(isPair ? `${args[at]}=${args[++at]}\0${args[++at]}` : (args[at] ?? ""));
    }
    const origCommand = { value: () => context.origCommand?.(args) };
    return filtering.execute(single, Object.create(context, { origCommand }));
  },
};

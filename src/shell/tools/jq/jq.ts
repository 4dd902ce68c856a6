import type { Command } from "just-bash/browser";
import { ToolError } from "../errors.ts";
import { joined, linesOf } from "../strings.ts";
import { type Run, tool } from "../tool.ts";
import { checkNames, Evaluator, type Scope, scopeAfter } from "./evaluate.ts";
import { isTrue, JqError, type Json, parseJson, stringify } from "./json.ts";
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
    const text = key.endsWith("file") ? await run.readOrEnd(given) : given;
    const values = key === "arg" || key === "rawfile" ? [text] : [...parseJson(text, run.work)];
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

function* inputsOf(text: string, { flags, work }: Run): Generator<Json> {
  if (flags.has("R")) yield* flags.has("s") ? [text] : linesOf(text);
  else yield* flags.has("s") ? [[...parseJson(text, work)]] : parseJson(text, work);
}

function printed(value: Json, { flags, work }: Run): string {
  const indent = flags.has("c") ? "" : flags.has("tab") ? "\t" : " ".repeat(Math.min(7, flags.count("indent") ?? 2));
  const isRaw = typeof value === "string" && flags.has("r", "j") && !flags.has("a");
  const text = isRaw ? value : stringify(value, work, indent, flags.has("S"));
  const ascii = flags.has("a")
    ? text.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    : text;
  return flags.has("j") ? ascii : `${ascii}\n`;
}

async function runFilter(run: Run): Promise<void> {
  const { flags, work } = run;
  const first = flags.operands.shift();
  const source = flags.has("f") ? await run.readOrEnd(first ?? "") : (first ?? ".");
  work.spend(200 * source.length);
  const [filter, scope] = [parseFilter(source), await scopeOf(run)];
  checkNames(filter, scope);
  let text = "";
  const readsInput = !flags.has("n") || source.includes("input");
  for await (const input of readsInput ? run.inputs() : [])
    text = joined(text, flags.has("R") ? input.text : `${input.text.replace(/^\uFEFF/, "")}\n`);
  const inputs = inputsOf(text, run);
  const evaluator = new Evaluator(work, inputs);
  let last: Json | undefined;
  for (const input of flags.has("n") ? [null] : inputs) {
    await work.pace(100);
    try {
      for (last of evaluator.values(filter, input, scope)) {
        run.print(printed(last, run));
        await work.pace(100);
      }
    } catch (error) {
      if (!(error instanceof JqError)) throw error;
      run.fail(
        `error: ${typeof error.value === "string" ? error.value : `${stringify(error.value, work)} (not a string)`}`,
        RUN_ERROR,
      );
    }
  }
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

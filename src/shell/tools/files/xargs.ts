import { ToolError } from "../errors.ts";
import { CONTROLS, checkCount, linesOf } from "../strings.ts";
import { type Run, tool } from "../tool.ts";

const SOME_FAILED = 123;

/** A line's words, with quotes and backslashes read as xargs reads them. */
function wordsOf(line: string, splits: boolean): string[] {
  const words: string[] = [];
  let word: string | undefined;
  for (const [token] of line.replace(/^[ \t]+/, "").matchAll(/"[^"]*"|'[^']*'|\\.?|[ \t]+|[^"'\\ \t]+|./gs)) {
    if (token === '"' || token === "'")
      throw new ToolError("unmatched quote; by default quotes are special to xargs unless you use -0 or -d");
    const isGap = splits && /^[ \t]/.test(token);
    if (isGap && word !== undefined) checkCount(words.push(word));
    word = isGap ? undefined : (word ?? "") + (/^["']/.test(token) ? token.slice(1, -1) : token.replace(/^\\/, ""));
  }
  return word === undefined ? words : [...words, word];
}

/** The arguments for each run of the command. */
async function batchesOf(run: Run): Promise<string[][]> {
  const { flags } = run;
  const text = await run.readOrEnd(flags.value("a") ?? "-");
  const delimiter = flags.has("0")
    ? "\0"
    : flags.value("d")?.replace(/^\\(.)$/, (_, letter) => (letter === "0" ? "\0" : (CONTROLS[letter] ?? letter)));
  if (delimiter !== undefined && delimiter.length !== 1)
    throw new ToolError("the delimiter must be a single character");
  const replaces = flags.has("I", "i");
  const lines = delimiter
    ? linesOf(text, delimiter).map((item) => [item])
    : linesOf(text).map((line) => wordsOf(line, !replaces));
  const units = flags.has("n") ? lines.flat().map((word) => [word]) : lines.filter((words) => words.length > 0);
  const size = replaces ? 1 : (flags.count("n", "L") ?? Infinity);
  if (size < 1) throw new ToolError("the number must be at least 1");
  const batches: string[][] = [];
  for (let at = 0; at < units.length; at += size) batches.push(units.slice(at, at + size).flat());
  return batches.length > 0 || replaces || flags.has("r") ? batches : [[]];
}

export const xargs = tool({
  name: "xargs",
  flags: "0,null d,delimiter= a,arg-file= n,max-args= L= I= i,replace=? r,no-run-if-empty t,verbose P,max-procs=",
  endAtOperand: true,
  async run(run) {
    const { flags } = run;
    const command = flags.operands.length > 0 ? flags.operands : ["echo"];
    const placeholder = flags.has("I", "i") ? flags.value("I", "i") || "{}" : undefined;
    for (const batch of await batchesOf(run)) {
      const words = placeholder
        ? command.map((word) => word.split(placeholder).join(batch[0]))
        : [...command, ...batch];
      if (flags.has("t")) run.stderr.add(`${words.join(" ")}\n`);
      const code = await run.spawn(words);
      if (code !== 0) run.exitCode = code === 255 ? 124 : code === 126 || code === 127 ? code : SOME_FAILED;
      if (run.exitCode > SOME_FAILED) return;
    }
  },
});

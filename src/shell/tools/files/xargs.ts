import { ToolError } from "../errors.ts";
import { textLinesIn } from "../scan.ts";
import { CONTROLS, fromBytes, linesOf } from "../strings.ts";
import { type Run, tool } from "../tool.ts";

const SOME_FAILED = 123;

/** As in GNU's, a longer command line is split. The shell also parses no more than 100,000 words at once. */
const MAX_COMMAND_LENGTH = 128 * 1024;

/** A line's words, with quotes and backslashes read as xargs reads them. */
function* wordsOf(line: string, splits: boolean): Generator<string> {
  let word: string | undefined;
  for (const [token] of line.replace(/^[ \t]+/, "").matchAll(/"[^"]*"|'[^']*'|\\.?|[ \t]+|[^"'\\ \t]+|./gs)) {
    if (token === '"' || token === "'")
      throw new ToolError("unmatched quote; by default quotes are special to xargs unless you use -0 or -d");
    const isGap = splits && /^[ \t]/.test(token);
    if (isGap && word !== undefined) yield word;
    word = isGap ? undefined : (word ?? "") + (/^["']/.test(token) ? token.slice(1, -1) : token.replace(/^\\/, ""));
    if (word && word.length > 8 * MAX_COMMAND_LENGTH) throw new ToolError("argument line too long");
  }
  if (word !== undefined) yield word;
}

/** The arguments for each run of the command. */
async function* batchesOf(run: Run): AsyncGenerator<string[]> {
  const { flags, work } = run;
  const bytes = await run.bytesOrEnd(flags.value("a") ?? "-");
  const delimiter = flags.has("0")
    ? "\0"
    : flags.value("d")?.replace(/^\\(.)$/, (_, letter) => (letter === "0" ? "\0" : (CONTROLS[letter] ?? letter)));
  if (delimiter !== undefined && delimiter.length !== 1)
    throw new ToolError("the delimiter must be a single character");
  const [replaces, countsWords] = [flags.has("I", "i"), flags.has("n")];
  const size = replaces ? 1 : (flags.count("n", "L") ?? Infinity);
  if (size < 1) throw new ToolError("the number must be at least 1");
  const lines =
    delimiter && delimiter > "\x7f" ? linesOf(fromBytes(bytes), delimiter) : textLinesIn(bytes, work, delimiter);
  let batch: string[] = [];
  let [units, length, hasRun] = [0, 0, false];
  function take(): string[] {
    const taken = batch;
    [batch, units, length, hasRun] = [[], 0, 0, true];
    return taken;
  }
  for (const line of lines) {
    await work.pace(30);
    let hasWords = false;
    for (const word of delimiter ? [line] : wordsOf(line, !replaces)) {
      await work.pace(30);
      if (batch.length > 0 && length + word.length >= MAX_COMMAND_LENGTH) yield take();
      batch.push(word);
      [length, hasWords] = [length + word.length + 1, true];
      if (countsWords && ++units >= size) yield take();
    }
    if (!countsWords && hasWords && ++units >= size) yield take();
  }
  if (batch.length > 0 || !(hasRun || replaces || flags.has("r"))) yield batch;
}

export const xargs = tool({
  name: "xargs",
  flags: "0,null d,delimiter= a,arg-file= n,max-args= L= I= i,replace=? r,no-run-if-empty t,verbose P,max-procs=",
  endAtOperand: true,
  async run(run) {
    const { flags } = run;
    const command = flags.operands.length > 0 ? flags.operands : ["echo"];
    const placeholder = flags.has("I", "i") ? flags.value("I", "i") || "{}" : undefined;
    for await (const batch of batchesOf(run)) {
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

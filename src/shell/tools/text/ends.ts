import { ToolError } from "../errors.ts";
import { fromBytes, linesOf, toBytes } from "../strings.ts";
import { type Run, tool } from "../tool.ts";

const FLAGS = "n,lines= c,bytes= q,quiet,silent v,verbose #";
const UNITS: Record<string, number> = { "": 1, b: 512, K: 1024, KB: 1000, M: 1024 ** 2, MB: 1000 ** 2 };

/** Where a text's first lines end. */
function afterLines(text: string, count: number): number {
  let at = 0;
  for (let seen = 0; seen < count && at < text.length; seen++) at = text.indexOf("\n", at) + 1 || text.length;
  return at;
}

/** Where its last lines start. */
function beforeLines(text: string, count: number): number {
  let at = text.length;
  for (let seen = 0; seen < count && at > 0; seen++) at = at < 2 ? 0 : text.lastIndexOf("\n", at - 2) + 1;
  return at;
}

/** head prints what is before the cut, and tail what is after it. */
async function printEnd(run: Run, isHead: boolean): Promise<void> {
  const { flags } = run;
  const old = !isHead && /^\+\d+$/.test(flags.operands[0] ?? "") ? flags.operands.shift() : undefined;
  const amount = old ?? flags.value("n", "c", "#") ?? "10";
  const [, sign, digits, unit = ""] = /^([+-]?)(\d+)(b|[kKmM]B?)?$/.exec(amount) ?? [];
  if (!digits) throw new ToolError(`invalid number: '${amount}'`);
  const isFromStart = isHead ? sign !== "-" : sign === "+";
  const given = Number(digits) * (UNITS[unit] ?? UNITS[unit.toUpperCase()] ?? 1);
  const count = !isHead && isFromStart ? Math.max(0, given - 1) : given;
  const inBytes = flags.lastOf("n", "c", "#") === "c";
  const hasHeaders = flags.has("q", "v") ? flags.lastOf("q", "v") === "v" : flags.operands.length > 1;
  let gap = "";
  for await (const { name, text } of run.inputs()) {
    if (hasHeaders) run.print(`${gap}==> ${name === "-" ? "standard input" : name} <==\n`);
    gap = "\n";
    const whole = inBytes ? toBytes(text) : text;
    const byteCut = isFromStart ? count : Math.max(0, whole.length - count);
    const cut = inBytes ? byteCut : (isFromStart ? afterLines : beforeLines)(text, count);
    const part = isHead ? whole.slice(0, cut) : whole.slice(cut);
    run.print(inBytes ? fromBytes(part) : part);
  }
}

export const head = tool({ name: "head", flags: FLAGS, run: (run) => printEnd(run, true) });

export const tail = tool({ name: "tail", flags: FLAGS, run: (run) => printEnd(run, false) });

export const tac = tool({
  name: "tac",
  flags: "",
  async run(run) {
    for await (const { text } of run.inputs()) {
      for (const [index, line] of linesOf(text).reverse().entries())
        run.print(index > 0 || text.endsWith("\n") ? `${line}\n` : line);
    }
  },
});

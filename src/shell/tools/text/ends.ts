import { ToolError } from "../errors.ts";
import { type Run, tool } from "../tool.ts";
import type { Paced, Work } from "../work.ts";

const FLAGS = "n,lines= c,bytes= q,quiet,silent v,verbose #";
const UNITS: Record<string, number> = { "": 1, b: 512, K: 1024, KB: 1000, M: 1024 ** 2, MB: 1000 ** 2 };

/** Where the first lines end. */
function* afterLines(bytes: string, count: number, work: Work): Paced<number> {
  let at = 0;
  for (let seen = 0; seen < count && at < bytes.length; seen++) {
    if (work.takes(2)) yield;
    at = bytes.indexOf("\n", at) + 1 || bytes.length;
  }
  return at;
}

const lineBefore = (bytes: string, at: number) => (at < 2 ? 0 : bytes.lastIndexOf("\n", at - 2) + 1);

/** Where the last lines start. */
function* beforeLines(bytes: string, count: number, work: Work): Paced<number> {
  let at = bytes.length;
  for (let seen = 0; seen < count && at > 0; seen++) {
    if (work.takes(4)) yield;
    at = lineBefore(bytes, at);
  }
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
  for await (const { name, bytes } of run.inputs()) {
    if (hasHeaders) run.print(`${gap}==> ${name === "-" ? "standard input" : name} <==\n`);
    gap = "\n";
    const byteCut = isFromStart ? count : Math.max(0, bytes.length - count);
    const cut = inBytes
      ? byteCut
      : await run.work.finish((isFromStart ? afterLines : beforeLines)(bytes, count, run.work));
    run.printBytes(isHead ? bytes.slice(0, cut) : bytes.slice(cut));
  }
}

export const head = tool({ name: "head", flags: FLAGS, appetite: 2, run: (run) => printEnd(run, true) });

export const tail = tool({ name: "tail", flags: FLAGS, appetite: 2, run: (run) => printEnd(run, false) });

export const tac = tool({
  name: "tac",
  flags: "",
  async run(run) {
    for await (const { bytes } of run.inputs()) {
      for (let end = bytes.length; end > 0; ) {
        const start = lineBefore(bytes, end);
        await run.work.pace(15 + ((end - start) >> 3));
        run.printBytes(bytes.slice(start, end));
        end = start;
      }
    }
  },
});

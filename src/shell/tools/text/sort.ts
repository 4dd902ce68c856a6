import { ToolError, Unsupported } from "../errors.ts";
import { checkCount, checkLength, compare, fromBytes, linesOf, toBytes } from "../strings.ts";
import { type Run, tool } from "../tool.ts";

const ORDERINGS = "bdfghMnrV";
const MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split(" ");
const NUMBER = /^[ \t]*(-?\d*\.?\d*)([kKMGTPE]?)/;

const numberOf = (text: string) => Number.parseFloat(NUMBER.exec(text)?.[1] ?? "") || 0;

/** Text that sorts as a version does: numbers by their value, letters before other characters, and `~` first of all. */
function versionKey(text: string): string {
  const keyOf = (part: string) =>
    `${part.replace(/(\D*)0*(\d*)/g, (all, word: string, digits: string) => {
      const letters = word.replace(/[^A-Za-z]/g, (each) =>
        each === "~" ? "\0" : String.fromCharCode(each.charCodeAt(0) + 256),
      );
      return all && `${letters}\x01${String.fromCharCode(digits.length)}${digits}`;
    })}\x01`;
  const parts = text.split(".");
  const stem = parts.slice(
    0,
    parts.findLastIndex((part, index) => index === 0 || !/^[A-Za-z~][A-Za-z\d~]*$/.test(part)) + 1,
  );
  return `${text === "" ? 0 : text.startsWith(".") ? 1 : 2}${keyOf(stem.join("."))}\0${keyOf(text)}`;
}

function rankOf(field: string, ordering: string): string | number {
  if (ordering.includes("n")) return numberOf(field);
  if (ordering.includes("h"))
    return numberOf(field) * 1024 ** " KMGTPE".indexOf(NUMBER.exec(field)?.[2]?.toUpperCase() || " ");
  if (ordering.includes("g")) return Number.isNaN(Number.parseFloat(field)) ? -Infinity : Number.parseFloat(field);
  if (ordering.includes("M")) return MONTHS.indexOf(field.trimStart().slice(0, 3).toUpperCase());
  const kept = ordering.includes("d") ? field.replace(/[^A-Za-z\d \t]/g, "") : field;
  const folded = ordering.includes("f") ? kept.replace(/[a-z]+/g, (letters) => letters.toUpperCase()) : kept;
  return ordering.includes("V") ? versionKey(folded) : folded;
}

/** One -k. A key with no ordering of its own has the command's. */
function keyOf(spec: string, inherited: string, separator: string | undefined) {
  const [, first, skip = "1", startOrder = "", last, take = "0", endOrder = ""] =
    /^([1-9]\d*)(?:\.([1-9]\d*))?([a-zA-Z]*)(?:,([1-9]\d*)(?:\.(\d+))?([a-zA-Z]*))?$/.exec(spec) ?? [];
  if (!first) throw new ToolError(`invalid key: '${spec}'`);
  const own = startOrder + endOrder;
  if ([...own].some((letter) => !ORDERINGS.includes(letter))) throw new Unsupported(`the key ${spec}`);
  const ordering = own || inherited;
  const past = (pattern: RegExp, line: string, at: number) => at + (pattern.exec(line.slice(at))?.[0].length ?? 0);
  const endOf = (line: string, start: number) =>
    (separator ? line.indexOf(separator, start) + 1 || line.length + 1 : past(/^[ \t]*[^ \t]*/, line, start) + 1) - 1;
  function startOf(line: string, field: number, skipsBlanks: boolean): number {
    let at = 0;
    for (let count = 1; count < field && at < line.length; count++) at = endOf(line, at) + (separator ? 1 : 0);
    return skipsBlanks ? past(/^[ \t]*/, line, at) : at;
  }
  function rank(line: string): string | number {
    const start = startOf(line, Number(first), (own ? startOrder : inherited).includes("b")) + Number(skip) - 1;
    const lastStart = last ? startOf(line, Number(last), (own ? endOrder : inherited).includes("b")) : 0;
    const end = !last ? line.length : Number(take) ? lastStart + Number(take) : endOf(line, lastStart);
    return rankOf(line.slice(start, end), ordering);
  }
  return { rank, sign: ordering.includes("r") ? -1 : 1 };
}

async function allLines(run: Run, end: string): Promise<string[]> {
  const files = [];
  let [count, length] = [0, 0];
  for await (const { text } of run.inputs()) {
    files.push(linesOf(toBytes(text), end));
    [count, length] = [count + (files.at(-1)?.length ?? 0), length + text.length];
    checkCount(count);
    checkLength(length);
  }
  return files.flat();
}

export const sort = tool({
  name: "sort",
  flags: `b,ignore-leading-blanks d,dictionary-order f,ignore-case g,general-numeric-sort h,human-numeric-sort
    M,month-sort n,numeric-sort r,reverse V,version-sort k,key= t,field-separator= u,unique s,stable o,output=
    c,check z,zero-terminated`,
  errorCode: 2,
  async run(run) {
    const { flags, work } = run;
    const end = flags.has("z") ? "\0" : "\n";
    const separator = flags.value("t")?.replace("\\0", "\0");
    if (separator !== undefined && toBytes(separator).length !== 1)
      throw new ToolError(`multi-character tab '${separator}'`);
    const inherited = [...ORDERINGS].filter((letter) => flags.has(letter)).join("");
    const keys = (flags.has("k") ? flags.values("k") : ["1"]).map((spec) => keyOf(spec, inherited, separator));
    const lines = await allLines(run, end);
    if (run.exitCode) return;
    checkCount(lines.length * keys.length);
    const ranks = keys.map(({ rank }) => lines.map(rank));
    function byKeys(a: number, b: number): number {
      work.spend(1);
      for (const [index, { sign }] of keys.entries()) {
        const order = compare(ranks[index]?.[a], ranks[index]?.[b]);
        if (order) return sign * order;
      }
      return flags.has("u", "s") ? 0 : compare(lines[a], lines[b]) * (inherited.includes("r") ? -1 : 1);
    }
    if (flags.has("c")) {
      const at = lines.findIndex((_, index) => index > 0 && byKeys(index - 1, index) >= (flags.has("u") ? 0 : 1));
      if (at > 0) run.fail(`${flags.operands[0] ?? "-"}:${at + 1}: disorder: ${fromBytes(lines[at] ?? "")}`, 1);
      return;
    }
    const order = [...lines.keys()].sort(byKeys);
    const kept = flags.has("u")
      ? order.filter((line, at) => at === 0 || byKeys(order[at - 1] ?? 0, line) !== 0)
      : order;
    const sorted = fromBytes(kept.map((index) => lines[index] + end).join(""));
    const target = flags.value("o") ?? "/dev/stdout";
    await run.attempt(target, () => run.write(target, sorted));
  },
});

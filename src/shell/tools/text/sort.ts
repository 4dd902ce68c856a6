import { ToolError, Unsupported } from "../errors.ts";
import { Output } from "../output.ts";
import { linesIn } from "../scan.ts";
import { compare, fromBytes, toBytes, upperAscii } from "../strings.ts";
import { tool } from "../tool.ts";
import type { Paced, Work } from "../work.ts";

const ORDERINGS = "bdfghMnrV";
const MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split(" ");
const NUMBER = /^[ \t]*(-?\d*\.?\d*)([kKMGTPE]?)/;

/** Lines are sorted in batches of this many, which are kept as plain text and then merged. */
const BATCH_LINES = 8192;
const MAX_VERSION_LENGTH = 100_000;

const numberOf = (text: string) => Number.parseFloat(NUMBER.exec(text)?.[1] ?? "") || 0;

/** Text that sorts as a version does: numbers by their value, letters before other characters, and `~` first of all. */
function versionKey(text: string): string {
  if (text.length > MAX_VERSION_LENGTH) throw new Unsupported("-V with a key of more than 100 KB");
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
  const folded = ordering.includes("f") ? upperAscii(kept) : kept;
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
  const isWholeLine = spec === "1" && /^r?$/.test(ordering);
  return { rank: isWholeLine ? (line: string) => line : rank, sign: ordering.includes("r") ? -1 : 1 };
}

interface Ranked {
  line: string;
  ranks: (string | number)[];
}

interface Order {
  rank(line: string): Ranked;
  compare(a: Ranked, b: Ranked): number;
}

/** Visits the lines of sorted batches in order. Of equal lines, those of an earlier batch come first. */
function* merge(batches: string[], end: string, order: Order, work: Work, visit: (line: Ranked) => void): Paced<void> {
  /** The next line of each batch, with the least at the end. */
  const heads: { next: Ranked; rest: Iterator<string, undefined>; batch: number }[] = [];
  function advance(rest: Iterator<string, undefined>, batch: number): void {
    const { value } = rest.next();
    if (value === undefined) return;
    const next = order.rank(value);
    let [low, high] = [0, heads.length];
    for (let at = high - 1, other = heads[at]; other && low < high; at = (low + high) >> 1, other = heads[at]) {
      if ((order.compare(next, other.next) || batch - other.batch) < 0) low = at + 1;
      else high = at;
    }
    heads.splice(low, 0, { next, rest, batch });
  }
  for (const [batch, bytes] of batches.entries()) advance(linesIn(bytes, work, end), batch);
  for (let least = heads.pop(); least; least = heads.pop()) {
    if (work.takes(30)) yield;
    visit(least.next);
    advance(least.rest, least.batch);
  }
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
    const [isUnique, isStable, lineSign] = [flags.has("u"), flags.has("u", "s"), inherited.includes("r") ? -1 : 1];
    const keySteps = inherited.includes("V") || flags.values("k").some((spec) => spec.includes("V")) ? 20 : 0.5;
    const order: Order = {
      rank(line) {
        work.spend(keys.length * (20 + Math.ceil(keySteps * Math.min(line.length, MAX_VERSION_LENGTH))));
        return { line, ranks: keys.map(({ rank }) => rank(line)) };
      },
      compare(a, b) {
        work.spend(3);
        for (let index = 0; index < keys.length; index++) {
          const result = compare(a.ranks[index], b.ranks[index]);
          if (result) return (keys[index]?.sign ?? 1) * result;
        }
        return isStable ? 0 : compare(a.line, b.line) * lineSign;
      },
    };

    let last: Ranked | undefined;
    let count = 0;
    const batches: string[] = [];
    const batch: Ranked[] = [];
    function endBatch(): void {
      const lines = batch
        .splice(0)
        .sort(order.compare)
        .map(({ line }) => line);
      batches.push([...lines, ""].join(end));
      // Once here, and once in the output.
      work.hold(2 * (batches.at(-1)?.length ?? 0));
    }
    const checks = flags.has("c");
    for await (const { bytes } of run.inputs()) {
      for (const line of linesIn(bytes, work, end)) {
        await work.pace(10);
        const ranked = order.rank(line);
        count++;
        if (checks && last && order.compare(last, ranked) >= (isUnique ? 0 : 1))
          return run.fail(`${flags.operands[0] ?? "-"}:${count}: disorder: ${fromBytes(line)}`, 1);
        if (checks) last = ranked;
        else if (batch.push(ranked) >= BATCH_LINES) endBatch();
      }
      // Its lines are slices, which keep the whole file.
      if (bytes.length > 100 * BATCH_LINES) endBatch();
    }
    if (run.exitCode || checks) return;
    endBatch();
    const target = flags.value("o") ?? "/dev/stdout";
    const output = target === "/dev/stdout" ? run.stdout : new Output();
    function print(ranked: Ranked): void {
      if (isUnique && last && order.compare(last, ranked) === 0) return;
      last = ranked;
      output.addBytes(ranked.line);
      output.addBytes(end);
    }
    await work.finish(merge(batches, end, order, work, print));
    batches.splice(0);
    if (output !== run.stdout) await run.attempt(target, () => run.write(target, output.bytes()));
  },
});

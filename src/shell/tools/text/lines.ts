import { ToolError, Unsupported } from "../errors.ts";
import { Output } from "../output.ts";
import { linesIn } from "../scan.ts";
import { checkLength, lowerAscii, toBytes } from "../strings.ts";
import { tool } from "../tool.ts";
import type { Paced } from "../work.ts";

export const uniq = tool({
  name: "uniq",
  flags: "c,count d,repeated D u,unique i,ignore-case f,skip-fields= s,skip-chars= w,check-chars=",
  async run(run) {
    const { flags } = run;
    const [source = "-", target = "/dev/stdout", extra] = flags.operands;
    if (extra) throw new ToolError(`extra operand '${extra}'`);
    const [fields = 0, skipped = 0, width] = ["f", "s", "w"].map((key) => flags.count(key));
    const [ignoresCase, counts, showsAll] = [flags.has("i"), flags.has("c"), flags.has("D")];
    const [hidesRepeated, hidesSingle] = [flags.has("u"), flags.has("d", "D")];
    function keyOf(line: string): string {
      let key = line;
      for (let count = 0; count < fields && key; count++) key = key.slice(/^[ \t]*[^ \t]*/.exec(key)?.[0].length);
      key = key.slice(skipped).slice(0, width);
      return ignoresCase ? lowerAscii(key) : key;
    }
    const output = target === "/dev/stdout" ? run.stdout : new Output();
    let [first, lastKey, count] = ["", "", 0];
    function print(line: string): void {
      if (counts) output.addBytes(`${String(count).padStart(7)} `);
      output.addBytes(line);
      output.addBytes("\n");
    }
    function endGroup(): void {
      if (count > 1 ? !hidesRepeated && !showsAll : count === 1 && !hidesSingle) print(first);
      count = 0;
    }
    for (const line of linesIn(await run.bytesOrEnd(source), run.work)) {
      await run.work.pace(25 + 10 * Math.min(fields, line.length));
      const key = keyOf(line);
      if (key !== lastKey) endGroup();
      if (++count === 1) first = line;
      lastKey = key;
      if (!showsAll || hidesRepeated || count === 1) continue;
      if (count === 2) print(first);
      print(line);
    }
    endGroup();
    if (output !== run.stdout) await run.attempt(target, () => run.write(target, output.bytes()));
  },
});

export const nl = tool({
  name: "nl",
  flags:
    "b,body-numbering= n,number-format= w,number-width= s,number-separator= v,starting-line-number= i,line-increment=",
  async run(run) {
    const { flags } = run;
    const [style = "t", format = "rn", separator = "\t"] = ["b", "n", "s"].map((key) => flags.value(key));
    if (!/^[atn]$/.test(style) || !/^(ln|rn|rz)$/.test(format)) throw new Unsupported(`-b ${style} -n ${format}`);
    const width = flags.count("w") ?? 6;
    const [first = 1, step = 1] = ["v", "i"].map((key) =>
      /^-\d+$/.test(flags.value(key) ?? "") ? Number(flags.value(key)) : flags.count(key),
    );
    checkLength(width);
    let number = first;
    const gap = toBytes(separator);
    for await (const { bytes } of run.inputs()) {
      for (const line of linesIn(bytes, run.work)) {
        await run.work.pace(40 + (width >> 2));
        const isNumbered = style === "a" || (style === "t" && line !== "");
        const label =
          format === "ln"
            ? `${number}`.padEnd(width)
            : `${number}`.padStart(width, format === "rz" ? "0" : " ").replace(/^(0+)-/, "-$1");
        run.printBytes(`${isNumbered ? label + gap : " ".repeat(width + gap.length)}${line}\n`);
        if (isNumbered) number += step;
      }
    }
  },
});

function rangesOf(list: string): [number, number][] {
  return list.split(/[, ]/).map((range) => {
    const [all, from, dash, to] = /^(\d*)(-?)(\d*)$/.exec(range) ?? [];
    const [first, last] = [Number(from || 1), dash ? Number(to || Infinity) : Number(from)];
    if (!all || all === "-" || first < 1 || last < first) throw new ToolError(`invalid list: '${list}'`);
    return [first, last];
  });
}

/** In order, apart, and counted from 0 with the end left out. */
function spansOf(ranges: [number, number][], inverts: boolean): [number, number][] {
  const edges: number[] = [];
  for (const [first, last] of ranges.toSorted(([a], [b]) => a - b)) {
    if (first - 1 > (edges.at(-1) ?? -1)) edges.push(first - 1, last);
    else edges.push(Math.max(last, edges.pop() ?? 0));
  }
  const all = inverts ? [0, ...edges, Infinity] : edges;
  return all.flatMap((edge, at): [number, number][] =>
    at % 2 === 0 && edge !== all[at + 1] ? [[edge, all[at + 1] ?? 0]] : [],
  );
}

export const cut = tool({
  name: "cut",
  flags: "b,bytes= c,characters= f,fields= d,delimiter= s,only-delimited complement output-delimiter=",
  async run(run) {
    const { flags, work } = run;
    const [list, ...others] = flags.values("b", "c", "f");
    if (list === undefined || others.length > 0)
      throw new ToolError("you must specify one list of bytes, characters, or fields");
    const byField = flags.has("f");
    if (!byField && flags.has("d", "s")) throw new ToolError("-d and -s need -f");
    if (!byField && flags.has("output-delimiter")) throw new Unsupported("--output-delimiter without -f");
    const delimiter = toBytes(flags.value("d") ?? "\t") || "\0";
    if (delimiter.length > 1) throw new ToolError("the delimiter must be a single character");
    if (delimiter === "\n") throw new Unsupported("a newline as the delimiter", "Use sed -n.");
    const glue = byField ? toBytes(flags.value("output-delimiter") ?? delimiter) : "";
    const spans = spansOf(rangesOf(list), flags.has("complement"));
    const hidesPlain = flags.has("s");
    function* printFields(line: string): Paced<void> {
      let [at, index, gap] = [0, 0, ""];
      for (const [from, to] of spans) {
        for (; index < to && at <= line.length; index++) {
          if (work.takes(8)) yield;
          const end = (line.indexOf(delimiter, at) + 1 || line.length + 1) - 1;
          if (index >= from) {
            run.printBytes(gap + line.slice(at, end));
            gap = glue;
          }
          at = end + 1;
        }
      }
    }
    function* printLines(bytes: string): Paced<void> {
      for (const line of linesIn(bytes, work)) {
        if (work.takes(15 + 5 * spans.length)) yield;
        if (!byField) for (const [from, to] of spans) run.printBytes(line.slice(from, to));
        else if (line.includes(delimiter)) yield* printFields(line);
        else if (hidesPlain) continue;
        else run.printBytes(line);
        run.printBytes("\n");
      }
    }
    for await (const { bytes } of run.inputs()) await work.finish(printLines(bytes));
  },
});

import { ToolError, Unsupported } from "../errors.ts";
import { checkLength, fromBytes, linesOf, split, TextBuilder, toBytes } from "../strings.ts";
import { tool } from "../tool.ts";

export const uniq = tool({
  name: "uniq",
  flags: "c,count d,repeated D u,unique i,ignore-case f,skip-fields= s,skip-chars= w,check-chars=",
  async run(run) {
    const { flags } = run;
    const [source = "-", target = "/dev/stdout", extra] = flags.operands;
    if (extra) throw new ToolError(`extra operand '${extra}'`);
    const [fields = 0, skipped = 0, width] = ["f", "s", "w"].map((key) => flags.count(key));
    function keyOf(line: string): string {
      let key = skipped || width !== undefined ? toBytes(line) : line;
      for (let count = 0; count < fields && key; count++) key = key.replace(/^[ \t]*[^ \t]*/, "");
      key = key.slice(skipped).slice(0, width);
      return flags.has("i") ? key.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()) : key;
    }
    const lines = linesOf(await run.readOrEnd(source));
    const output = new TextBuilder();
    let start = 0;
    for (const [index, line] of lines.entries()) {
      await run.work.pace(50);
      const next = lines[index + 1];
      if (next !== undefined && keyOf(next) === keyOf(line)) continue;
      const group = lines.slice(start, index + 1);
      start = index + 1;
      if (group.length > 1 ? flags.has("u") : flags.has("d", "D")) continue;
      output.add(
        `${flags.has("c") ? `${String(group.length).padStart(7)} ` : ""}${flags.has("D") ? group.join("\n") : group[0]}\n`,
      );
    }
    await run.attempt(target, () => run.write(target, output.toString()));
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
    for await (const { text } of run.inputs()) {
      for (const line of linesOf(text)) {
        const isNumbered = style === "a" || (style === "t" && line !== "");
        const label =
          format === "ln"
            ? `${number}`.padEnd(width)
            : `${number}`.padStart(width, format === "rz" ? "0" : " ").replace(/^(0+)-/, "-$1");
        run.print(`${isNumbered ? label + separator : " ".repeat(width + separator.length)}${line}\n`);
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

export const cut = tool({
  name: "cut",
  flags: "b,bytes= c,characters= f,fields= d,delimiter= s,only-delimited complement output-delimiter=",
  async run(run) {
    const { flags } = run;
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
    const [ranges, inverts] = [rangesOf(list), flags.has("complement")];
    const isKept = (_: string, index: number) =>
      ranges.some(([first, last]) => index + 1 >= first && index < last) !== inverts;
    const longest = byField || inverts ? Infinity : Math.max(...ranges.map(([, last]) => last));
    for await (const { text } of run.inputs()) {
      for (const line of linesOf(toBytes(text))) {
        const parts = split(line.slice(0, longest), byField ? delimiter : "");
        await run.work.pace(50 + parts.length * ranges.length);
        if (!byField || parts.length > 1) run.print(`${fromBytes(parts.filter(isKept).join(glue))}\n`);
        else if (!flags.has("s")) run.print(`${fromBytes(line)}\n`);
      }
    }
  },
});

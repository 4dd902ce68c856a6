import { ToolError } from "../errors.ts";
import { linesIn } from "../scan.ts";
import { compare, lowerAscii, split, toBytes } from "../strings.ts";
import { type Run, tool } from "../tool.ts";

async function bothFiles(run: Run): Promise<[string, string]> {
  const [first, second, extra] = run.flags.operands;
  if (first === undefined || second === undefined || extra !== undefined) throw new ToolError("takes two operands");
  return [await run.bytesOrEnd(first), await run.bytesOrEnd(second)];
}

export const comm = tool({
  name: "comm",
  flags: "1 2 3",
  appetite: 5,
  async run(run) {
    const [first, second] = await bothFiles(run);
    const [left, right] = [linesIn(first, run.work), linesIn(second, run.work)];
    const shown = ["1", "2", "3"].filter((column) => !run.flags.has(column));
    let [a, b]: (string | undefined)[] = [left.next().value, right.next().value];
    while (a !== undefined || b !== undefined) {
      await run.work.pace(30);
      const order = a === undefined ? 1 : b === undefined ? -1 : compare(a, b);
      const place = shown.indexOf(order < 0 ? "1" : order > 0 ? "2" : "3");
      if (place >= 0) run.printBytes(`${"\t".repeat(place)}${order > 0 ? b : a}\n`);
      if (order <= 0) a = left.next().value;
      if (order >= 0) b = right.next().value;
    }
  },
});

const LINE_BYTES = 90;

/** It looks each key up, so the files need not be sorted. */
export const join = tool({
  name: "join",
  flags: "1= 2= j= t,field-separator= a= v= e= o= i,ignore-case",
  appetite: 5,
  async run(run) {
    const { flags, work } = run;
    const places = ["1", "2"].map((file) => (flags.count(file, "j") ?? 1) - 1);
    const unpaired = flags.values("a", "v");
    if (places.includes(-1)) throw new ToolError("invalid field number: '0'");
    if (unpaired.some((file) => file !== "1" && file !== "2")) throw new ToolError("invalid file number");
    const [separator, empty] = [toBytes(flags.value("t") ?? ""), toBytes(flags.value("e") ?? "")];
    const format = flags
      .value("o")
      ?.split(/[, ]+/)
      .map((spec) => {
        const [all, file = "0", field = "0"] = /^(?:0|([12])\.(\d+))$/.exec(spec) ?? [];
        if (!all) throw new ToolError(`invalid field specifier: '${spec}'`);
        return { file: Number(file) - 1, place: Number(field) - 1 };
      });
    const [ignoresCase, showsPairs] = [flags.has("i"), !flags.has("v")];
    function fieldsOf(line: string): string[] {
      work.spend(20 + line.length);
      return separator ? split(line, separator) : split(line.replaceAll("\t", " "), " ").filter(Boolean);
    }
    const keyOf = (fields: string[], file: number) => fields[places[file] ?? 0] ?? "";
    const foldedKeyOf = (fields: string[], file: number) =>
      ignoresCase ? lowerAscii(keyOf(fields, file)) : keyOf(fields, file);
    function print(...pair: (string[] | undefined)[]): void {
      const key = pair[0] ? keyOf(pair[0], 0) : keyOf(pair[1] ?? [], 1);
      const cells = format?.map(({ file, place }) => (file < 0 || place < 0 ? key : pair[file]?.[place]) || empty) ?? [
        key,
        ...pair.flatMap((fields, file) => fields?.toSpliced(places[file] ?? 0, 1) ?? []),
      ];
      work.spend(20 * cells.length);
      run.printBytes(`${cells.join(separator || " ")}\n`);
    }

    const [first, second] = await bothFiles(run);
    const byKey = new Map<string, string[]>();
    for (const line of linesIn(second, work)) {
      await work.pace(20);
      if (line === "") continue;
      const key = foldedKeyOf(fieldsOf(line), 1);
      if (!byKey.get(key)?.push(line)) byKey.set(key, [line]);
      work.hold(LINE_BYTES);
    }
    const paired = new Set<string[]>();
    for (const line of linesIn(first, work)) {
      await work.pace(20);
      if (line === "") continue;
      const fields = fieldsOf(line);
      const others = byKey.get(foldedKeyOf(fields, 0));
      if (others) paired.add(others);
      else if (unpaired.includes("1")) print(fields, undefined);
      for (const other of (showsPairs && others) || []) {
        await work.pace(10);
        print(fields, fieldsOf(other));
      }
    }
    for (const lines of unpaired.includes("2") ? byKey.values() : []) {
      for (const line of paired.has(lines) ? [] : lines) {
        await work.pace(10);
        print(undefined, fieldsOf(line));
      }
    }
  },
});

import { MAX_PROJECT_FILES } from "../../../protocol/limits.ts";
import { ToolError, Unsupported } from "../errors.ts";
import { type Run, tool } from "../tool.ts";
import type { Paced } from "../work.ts";

function positive(text: string, what: string): number {
  const [, digits, unit = " ", isDecimal] = /^(\d+)(?:([KMG])(B)?)?$/i.exec(text) ?? [];
  const count = Number(digits) * (isDecimal ? 1000 : 1024) ** " KMG".indexOf(unit.toUpperCase());
  if (!(count >= 1)) throw new ToolError(`invalid number of ${what}: '${text}'`);
  return count;
}

/** Where each piece ends. */
function* endsOf({ flags, work }: Run, bytes: string): Paced<number[]> {
  const ends: number[] = [];
  function add(end: number): void {
    if (ends.push(end) > MAX_PROJECT_FILES)
      throw new Unsupported(`splitting into more than ${MAX_PROJECT_FILES} files`);
  }
  const mode = flags.lastOf("l", "#", "b", "n") ?? "l";
  const count = positive(flags.value(mode) ?? "1000", { b: "bytes", n: "chunks" }[mode] ?? "lines");
  if (mode === "n") {
    const size = Math.max(1, Math.floor(bytes.length / count));
    for (let index = 1; index <= count; index++) add(index === count ? bytes.length : index * size);
    return ends;
  }
  for (let at = 0, lines = 0; at < bytes.length; ) {
    if (work.takes(3)) yield;
    at = mode === "b" ? at + count : bytes.indexOf("\n", at) + 1 || bytes.length;
    if (mode === "b" || ++lines % count === 0 || at === bytes.length) add(at);
  }
  return ends;
}

/** Unless its length is fixed, a suffix grows once its first character would be the last of the alphabet. */
function suffixOf(index: number, alphabet: string, length: number, grows: boolean): string {
  const { length: base } = alphabet;
  const room = (grows ? base - 1 : base) * base ** (length - 1);
  if (index >= room && !grows) throw new ToolError("output file suffixes exhausted");
  if (index >= room) return alphabet.slice(-1) + suffixOf(index - room, alphabet, length + 1, true);
  return Array.from(index.toString(base).padStart(length, "0"), (digit) => alphabet[Number.parseInt(digit, base)]).join(
    "",
  );
}

export const split = tool({
  name: "split",
  flags: "l,lines= # b,bytes= n,number= d,numeric-suffixes a,suffix-length= additional-suffix=",
  appetite: 3,
  async run(run) {
    const { flags } = run;
    const [source = "-", prefix = "x", extra] = flags.operands;
    if (extra !== undefined) throw new ToolError(`extra operand '${extra}'`);
    const length = flags.count("a") ?? 2;
    if (length < 1 || length > 255) throw new ToolError(`invalid suffix length: '${length}'`);
    const alphabet = flags.has("d") ? "0123456789" : "abcdefghijklmnopqrstuvwxyz";
    const bytes = await run.bytesOrEnd(source);
    const ends = await run.work.finish(endsOf(run, bytes));
    const last = flags.value("additional-suffix") ?? "";
    const names = ends.map((_, index) => prefix + suffixOf(index, alphabet, length, !flags.has("a")) + last);
    for (const [index, name] of names.entries()) {
      await run.attempt(name, () => run.write(name, bytes.slice(ends[index - 1] ?? 0, ends[index])));
      if (run.exitCode) return;
    }
  },
});

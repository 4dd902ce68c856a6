import { ToolError, Unsupported } from "../errors.ts";
import { characterTest } from "../regex/compile.ts";
import { CLASSES } from "../regex/parse.ts";
import { piecesOf } from "../scan.ts";
import { CONTROLS, latin1Of, Scanner } from "../strings.ts";
import { tool } from "../tool.ts";

/** The real tr splits such a character into bytes, and just-bash's keeps it whole, which is what people mean. */
const NOT_ASCII = "a character outside ASCII";

const BYTES = Array.from({ length: 256 }, (_, byte) => byte);

function bytesIn(set: string): number[] {
  if (/[^\0-\x7f]/.test(set)) throw new Unsupported(NOT_ASCII);
  if (/\[=.=\]|\[\\?.\*\d*\]/.test(set) || set.length > 2000) throw new Unsupported(`the set ${set.slice(0, 40)}`);
  const scanner = new Scanner(set);
  function next(): number {
    const [all = "", octal, letter] = scanner.match(/\\([0-3]?[0-7]{1,2})|\\(.)|./sy) ?? [];
    return octal
      ? Number.parseInt(octal, 8)
      : (letter === "b" ? "\b" : letter ? (CONTROLS[letter] ?? letter) : all).charCodeAt(0);
  }
  const bytes: number[] = [];
  while (!scanner.isDone) {
    const name = scanner.match(/\[:(\w+):\]/y)?.[1];
    if (name && !CLASSES.has(name)) throw new ToolError(`invalid character class '${name}'`);
    const first = name ? 0 : next();
    const last = name ? 127 : scanner.match(/-(?!$)/y) ? next() : first;
    if (last < first) throw new ToolError("range-endpoints are in reverse collating sequence order");
    bytes.push(...BYTES.slice(first, last + 1).filter(name ? characterTest(`[${CLASSES.get(name)}]`) : () => true));
  }
  return bytes;
}

export const tr = tool({
  name: "tr",
  flags: "c,C,complement d,delete s,squeeze-repeats t,truncate-set1",
  approximates: new RegExp(`^${NOT_ASCII}$`),
  endAtOperand: true,
  async run(run) {
    const { flags } = run;
    const deletes = flags.has("d");
    const allowed = deletes ? [flags.has("s") ? 2 : 1] : flags.has("s") ? [1, 2] : [2];
    if (!allowed.includes(flags.operands.length))
      throw new ToolError(`takes ${allowed.join(" or ")} sets here, and reads only its input`);
    const [listed = [], to] = flags.operands.map(bytesIn);
    if (!deletes && to?.length === 0 && !flags.has("t"))
      throw new ToolError("when not truncating set1, string2 must be non-empty");
    const from = flags.has("c") ? BYTES.filter((byte) => !listed.includes(byte)) : listed;
    const table = [...BYTES];
    for (const [index, byte] of from.entries())
      table[byte] = deletes ? -1 : (to?.[index] ?? (flags.has("t") ? byte : to?.at(-1)) ?? byte);
    const squeezed = new Set(flags.has("s") ? (to ?? from) : []);
    let last = -1;
    for (const piece of piecesOf(await run.readBytes("-"), run.work)) {
      await run.work.pace(piece.length);
      const bytes = new Uint8Array(piece.length);
      let length = 0;
      for (let at = 0; at < piece.length; at++) {
        const mapped = table[piece.charCodeAt(at)] ?? -1;
        if (mapped < 0 || (mapped === last && squeezed.has(mapped))) continue;
        bytes[length++] = mapped;
        last = mapped;
      }
      run.printBytes(latin1Of(bytes.subarray(0, length)));
    }
  },
});

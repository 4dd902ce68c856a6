import { ToolError, Unsupported } from "../errors.ts";
import { characterTest } from "../regex/compile.ts";
import { CLASSES } from "../regex/parse.ts";
import { piecesOf } from "../scan.ts";
import { CONTROLS, checkCount, fromBytes, latin1Of, Scanner } from "../strings.ts";
import { mayDiffer, tool } from "../tool.ts";

const BYTES = Array.from({ length: 256 }, (_, byte) => byte);

function codesIn(set: string): number[] {
  if (/\[=.=\]|\[\\?.\*\d*\]/.test(set) || set.length > 2000) throw new Unsupported(`the set ${set.slice(0, 40)}`);
  const scanner = new Scanner(set);
  function next(): number {
    const [all = "", octal, letter] = scanner.match(/\\([0-3]?[0-7]{1,2})|\\(.)|./suy) ?? [];
    return octal
      ? Number.parseInt(octal, 8)
      : ((letter === "b" ? "\b" : letter ? (CONTROLS[letter] ?? letter) : all).codePointAt(0) ?? 0);
  }
  const codes: number[] = [];
  while (!scanner.isDone) {
    const name = scanner.match(/\[:(\w+):\]/y)?.[1];
    if (name && !CLASSES.has(name)) throw new ToolError(`invalid character class '${name}'`);
    const first = name ? 0 : next();
    const last = name ? 127 : scanner.match(/-(?!$)/y) ? next() : first;
    if (last < first) throw new ToolError("range-endpoints are in reverse collating sequence order");
    checkCount(codes.length + last - first);
    const isMeant = name ? characterTest(`[${CLASSES.get(name)}]`) : () => true;
    for (let code = first; code <= last; code++) if (isMeant(code)) codes.push(code);
  }
  return codes;
}

export const tr = tool({
  name: "tr",
  flags: "c,C,complement d,delete s,squeeze-repeats t,truncate-set1",
  endAtOperand: true,
  async run(run) {
    const { flags } = run;
    const deletes = flags.has("d");
    const allowed = deletes ? [flags.has("s") ? 2 : 1] : flags.has("s") ? [1, 2] : [2];
    if (!allowed.includes(flags.operands.length))
      throw new ToolError(`takes ${allowed.join(" or ")} sets here, and reads only its input`);
    const [listed = [], to] = flags.operands.map(codesIn);
    if (!deletes && to?.length === 0 && !flags.has("t"))
      throw new ToolError("when not truncating set1, string2 must be non-empty");
    // The real tr splits such a character into bytes, which is not what people mean.
    const inCharacters = flags.operands.some((set) => /[^\0-\x7f]/.test(set));
    if (inCharacters) run.warn(mayDiffer("tr", "a character outside ASCII"));

    const [named, complements, squeezes] = [new Set(listed), flags.has("c"), flags.has("s")];
    const isFrom = (code: number) => named.has(code) !== complements;
    const replacementOf = (code: number, index: number) =>
      deletes ? -1 : (to?.[index] ?? (flags.has("t") ? code : to?.at(-1)) ?? code);
    const table = [...BYTES];
    for (const [index, code] of (complements ? BYTES.filter(isFrom) : listed).entries())
      table[code] = replacementOf(code, index);
    const targets = to && new Set(to);
    let last = -1;
    /** Gives -1 for what is left out. */
    function translate(code: number): number {
      const mapped = table[code] ?? (isFrom(code) ? replacementOf(code, Number.POSITIVE_INFINITY) : code);
      if (mapped < 0 || (mapped === last && squeezes && (targets?.has(mapped) ?? isFrom(mapped)))) return -1;
      last = mapped;
      return mapped;
    }

    for (const piece of piecesOf(await run.readBytes("-"), run.work)) {
      await run.work.pace((inCharacters ? 5 : 1) * piece.length);
      if (inCharacters) {
        const codes = Array.from(fromBytes(piece), (character) => translate(character.codePointAt(0) ?? 0));
        run.print(codes.map((code) => (code < 0 ? "" : String.fromCodePoint(code))).join(""));
        continue;
      }
      const bytes = new Uint8Array(piece.length);
      let length = 0;
      for (let at = 0; at < piece.length; at++) {
        const mapped = translate(piece.charCodeAt(at));
        if (mapped >= 0) bytes[length++] = mapped;
      }
      run.printBytes(latin1Of(bytes.subarray(0, length)));
    }
  },
});

import type { Command } from "just-bash/browser";
import { onSmallInput } from "../bundled.ts";
import { ToolError } from "../errors.ts";
import { formatted } from "../format.ts";
import { CONTROLS, fromBytes, TextBuilder, toBytes } from "../strings.ts";
import { tool } from "../tool.ts";

const LETTERS: Record<string, string> = { ...CONTROLS, b: "\b", e: "\x1b", E: "\x1b", "\\": "\\" };
const ESCAPES = {
  echo: /\\(?:0([0-7]{0,3})|x(\p{AHex}{1,2})|(u\p{AHex}{1,4}|U\p{AHex}{1,8})|(.))/gsu,
  format: /\\(?:([0-7]{1,3})|x(\p{AHex}{1,2})|(u\p{AHex}{1,4}|U\p{AHex}{1,8})|(.))/gsu,
  argument: /\\(?:(0[0-7]{0,3}|[0-7]{1,3})|x(\p{AHex}{1,2})|(u\p{AHex}{1,4}|U\p{AHex}{1,8})|(.))/gsu,
};

/** Takes bytes, and gives bytes. */
function unescaped(bytes: string, kind: keyof typeof ESCAPES): string {
  const result = new TextBuilder();
  let copied = 0;
  for (const { 0: all, 1: octal, 2: hex, 3: unicode, 4: letter, index } of bytes.matchAll(ESCAPES[kind])) {
    result.add(bytes.slice(copied, index));
    copied = index + all.length;
    if (letter) {
      result.add(LETTERS[letter] ?? (kind === "format" && `"'?`.includes(letter) ? letter : all));
      continue;
    }
    const code = Number.parseInt(unicode?.slice(1) ?? hex ?? (octal || "0"), octal === undefined ? 16 : 8);
    const value = unicode ? toBytes(String.fromCodePoint(Math.min(code, 0x10ffff))) : String.fromCharCode(code & 255);
    result.add(kind === "format" && value === "%" ? "%%" : value);
  }
  return result.toString() + bytes.slice(copied);
}

/** Where `\c` ends all output, or -1. */
const stopIn = (text: string) => text.matchAll(/\\./gs).find(([found]) => found === "\\c")?.index ?? -1;

export const echo = tool({
  name: "echo",
  async run(run) {
    const words = run.flags.operands;
    let letters = run.context.xpgEcho ? "e" : "";
    while (/^-[neE]+$/.test(words[0] ?? "")) letters += words.shift();
    const length = words.reduce((sum, word) => sum + word.length + 1, 0);
    await run.work.reserve(4 * length);
    const escapes = letters.lastIndexOf("e") > letters.lastIndexOf("E");
    let stop = -1;
    for (const [index, word] of words.entries()) {
      await run.work.pace(10 + word.length);
      if (index > 0) run.print(" ");
      stop = escapes ? stopIn(word) : -1;
      run.print(
        escapes && word.includes("\\")
          ? fromBytes(unescaped(toBytes(stop < 0 ? word : word.slice(0, stop)), "echo"))
          : word,
      );
      if (stop >= 0) break;
    }
    if (stop < 0 && !letters.includes("n")) run.print("\n");
  },
});

const ownPrintf = tool({
  name: "printf",
  approximates: /^a precision above 90$/,
  errorCode: 2,
  async run(run) {
    const { operands } = run.flags;
    if (/^-(?!-?$)/.test(operands[0] ?? ""))
      throw new ToolError(`${operands[0]?.slice(0, 2)}: invalid option. Put -- before the format`);
    const [format, ...words] = operands.slice(operands[0] === "--" ? 1 : 0);
    if (format === undefined) throw new ToolError("usage: printf [-v var] format [arguments]");
    await run.work.reserve(4 * words.reduce((sum, word) => sum + word.length, 0));
    let used = 0;
    function numeral(pattern: RegExp): string {
      const word = words[used++]?.trimStart() ?? "";
      if (/^['"]/.test(word)) return `${word.codePointAt(1) ?? 0}`;
      const found = pattern.exec(word)?.[0] ?? "";
      if (found !== word) run.fail(`${word}: invalid number`, 1);
      return found || "0";
    }
    const values = {
      hasStopped: false,
      text(conversion: string) {
        const bytes = toBytes(words[used++] ?? "");
        if (conversion !== "b") return conversion === "c" ? bytes.charAt(0) : bytes;
        const stop = stopIn(bytes);
        values.hasStopped = stop >= 0;
        return unescaped(stop < 0 ? bytes : bytes.slice(0, stop), "argument");
      },
      number: () => Number(numeral(/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?/i)),
      integer() {
        const text = numeral(/^[+-]?(0x[\da-f]{1,16}|0[0-7]{0,22}|\d{1,20})/i);
        return BigInt(text.replace(/^[+-]/, "").replace(/^0(?=\d)/, "0o")) * (text.startsWith("-") ? -1n : 1n);
      },
    };
    const bytes = unescaped(toBytes(format), "format");
    do {
      await run.work.pace(100 + 10 * bytes.length);
      run.printBytes(formatted(bytes, values));
    } while (used > 0 && used < words.length && !values.hasStopped);
  },
});

/** just-bash keeps what only a shell can do: set an array's element, quote a word and tell the time. */
export const printf: Command = {
  name: "printf",
  async execute(args, context) {
    const variable = args[0] === "-v" ? (args[1] ?? "") : undefined;
    const rest = variable === undefined ? args : args.slice(2);
    const isTheShells =
      /%-?\d*[q(]/.test(rest[rest[0] === "--" ? 1 : 0]?.replaceAll("%%", "") ?? "") ||
      (variable !== undefined && !/^[A-Za-z_]\w*$/.test(variable));
    if (isTheShells) return onSmallInput("printf", args, context, { readsStdin: false });
    const result = await ownPrintf.execute(rest, context);
    if (variable === undefined || result.exitCode > 1) return result;
    await context.assignShellVariable?.(
      variable,
      result.stdoutKind === "bytes" ? fromBytes(result.stdout) : result.stdout,
    );
    return { stdout: "", stderr: result.stderr, exitCode: result.exitCode };
  },
};

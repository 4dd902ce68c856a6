import { ToolError, Unsupported } from "../errors.ts";
import { Regex } from "../regex/regex.ts";
import { CONTROLS, fromBytes, Scanner } from "../strings.ts";
import type { Run } from "../tool.ts";

/** No regex stands for the last one that was used. */
export type Address =
  | { kind: "match"; regex?: Regex }
  | { kind: "last" }
  | { kind: "line" | "after" | "multiple"; line: number; step?: number };

/** Text, the number of a group, or a change of case such as `\U`. */
export type Piece = string | number | { casing: string };

export interface Substitution {
  regex?: Regex;
  pieces: Piece[];
  first: number;
  isGlobal: boolean;
  prints: boolean;
}

export interface Instruction {
  name: string;
  from?: Address;
  to?: Address;
  isNegated: boolean;
  /** Its text, label, number or file. */
  argument: string;
  /** Where a block ends, or a branch leads. */
  target?: number;
  substitution?: Substitution;
  mapping?: Map<string, string>;
}

const NUMBERED = /\\(?:x(\p{AHex}{1,2})|o([0-7]{1,3})|d(\d{1,3}))/gu;
const ESCAPE = new RegExp(`((?:${NUMBERED.source})+)|\\\\(.?)`, "gsu");

const textOfNumbers = (escapes: string) =>
  fromBytes(
    escapes.replace(NUMBERED, (_, hex, octal, decimal) =>
      String.fromCharCode(Number.parseInt(hex ?? octal ?? decimal, hex ? 16 : octal ? 8 : 10)),
    ),
  );

const unescaped = (text: string) =>
  text.replace(ESCAPE, (_, numbers, _hex, _octal, _decimal, other) =>
    numbers ? textOfNumbers(numbers) : (CONTROLS[other] ?? other),
  );

function piecesOf(replacement: string): Piece[] {
  return [...replacement.matchAll(new RegExp(`${ESCAPE.source}|&|[^\\\\&]+`, "gsu"))].map(([token]) => {
    if (token === "&") return 0;
    if (/^\\\d$/.test(token)) return Number(token[1]);
    return /^\\[ULEul]$/.test(token) ? { casing: token.charAt(1) } : unescaped(token);
  });
}

class Parser extends Scanner {
  readonly #run: Run;

  constructor(script: string, run: Run) {
    super(script);
    this.#run = run;
  }

  error(message: string): ToolError {
    return new ToolError(`-e expression, char ${this.at}: ${message}`);
  }

  /** The text up to a delimiter, which loses the backslash before it. A pattern's brackets may hold the delimiter. */
  #until(delimiter: string, what: string, isPattern = false): string {
    let text = "";
    while (!this.eat(delimiter)) {
      const brackets = isPattern && this.match(/\[\^?\]?(?:\[:\w+:\]|\[(?!:\w+:\])|[^[\]\n]){0,500}\]/y)?.[0];
      const token = brackets || this.match(/\\.|[^\n]/suy)?.[0];
      if (token === undefined || token === "\\") throw this.error(`unterminated ${what}`);
      text += token === `\\${delimiter}` && (isPattern || delimiter !== "&") ? delimiter : token;
    }
    return text;
  }

  #regex(source: string, modifiers: string): Regex | undefined {
    if (source === "") return undefined;
    const { flags, work } = this.#run;
    const pattern = source.replace(ESCAPE, (all, numbers) =>
      numbers ? textOfNumbers(numbers).replace(/[\\[\]^$.*]/g, (each) => `\\x${each.charCodeAt(0).toString(16)}`) : all,
    );
    const multiline = /m/i.test(modifiers);
    const dialect = flags.has("E") ? "extended" : "basic";
    const warn = (message: string) => this.#run.warn(message);
    const ignoresCase = /i/i.test(modifiers);
    if (multiline && flags.has("z")) throw new Unsupported("the modifier M with -z");
    return new Regex(
      [pattern],
      { dialect, strictBraces: true, controls: true, ignoresCase, multiline, dotSkipsNewline: multiline, warn },
      work,
    );
  }

  #address(): Address | undefined {
    const [, sign, line, step] = this.match(/([+~]?)(\d+)(?:~(\d+))?/y) ?? [];
    if (line)
      return { kind: sign === "+" ? "after" : sign ? "multiple" : "line", line: Number(line), step: Number(step ?? 0) };
    if (this.eat("$")) return { kind: "last" };
    const delimiter = this.eat("\\") ? this.next() : this.match(/\//y)?.[0];
    if (!delimiter) return undefined;
    const source = this.#until(delimiter, "address regex", true);
    return { kind: "match", regex: this.#regex(source, this.match(/[ \tIM]*/y)?.[0] ?? "") };
  }

  /** After `a\`, blanks are kept. After `a` alone they are not. */
  #text(): string {
    if (this.isDone) throw this.error("expected \\ after `a', `c' or `i'");
    const keepsBlanks = this.eat("\\");
    if (keepsBlanks && this.isDone) return "";
    if (keepsBlanks) this.eat("\n");
    return `${unescaped(this.match(/(?:\\.?|[^\\\n]+)*/sy)?.[0] ?? "")}\n`;
  }

  #file(): string {
    const name = this.match(/[ \t]*([^\n]+)/y)?.[1];
    if (!name) throw this.error("missing filename in r/R/w/W commands");
    return name;
  }

  #substitution(): Pick<Instruction, "substitution" | "argument"> {
    const delimiter = this.next() || "/";
    const source = this.#until(delimiter, "`s' command", true);
    const pieces = piecesOf(this.#until(delimiter, "`s' command"));
    const modifiers = this.match(/[gpiImMe\d \t]*/y)?.[0] ?? "";
    if (modifiers.includes("e")) throw new Unsupported("the modifier e");
    const regex = this.#regex(source, modifiers);
    const missing = pieces.find((piece) => typeof piece === "number" && regex && piece > regex.groups);
    if (missing) throw this.error(`invalid reference \\${missing} on \`s' command's RHS`);
    const first = Number(/\d+/.exec(modifiers)?.[0] ?? 1);
    if (first === 0) throw this.error("number option to `s' command may not be zero");
    const argument = this.eat("w") ? this.#file() : "";
    this.#end("unknown option to `s'");
    return {
      argument,
      substitution: { regex, pieces, first, isGlobal: modifiers.includes("g"), prints: modifiers.includes("p") },
    };
  }

  #mapping(): Map<string, string> {
    const delimiter = this.next() || "/";
    const [from = [], to = []] = [0, 1].map(() => [...unescaped(this.#until(delimiter, "`y' command"))]);
    if (from.length !== to.length) throw this.error("strings for `y' command are different lengths");
    this.#end();
    return new Map(from.map((character, index) => [character, to[index] ?? ""]));
  }

  #end(otherwise = "extra characters after command"): void {
    if (!this.match(/[ \t\r]*(?:[;\n]|$|(?=[}#]))/y)) throw this.error(otherwise);
  }

  #arguments(name: string): Partial<Instruction> {
    if (name === "s") return this.#substitution();
    if (name === "y") return { mapping: this.#mapping() };
    this.match(/[ \t]*/y);
    if (name === "") throw this.error("missing command");
    if (name === "{") return {};
    if ("aic".includes(name)) return { argument: this.#text() };
    if ("rRwW".includes(name)) return { argument: this.#file() };
    if (":btT".includes(name)) return { argument: this.match(/[^\s;}]*/y)?.[0] };
    if (name === "e") throw new Unsupported("the command e");
    if (!"}=dDFgGhHlnNpPqQxz".includes(name)) throw this.error(`unknown command: \`${name}'`);
    const argument = "lqQ".includes(name) ? this.match(/\d*/y)?.[0] : "";
    this.#end();
    return { argument };
  }

  instruction(): Instruction | undefined {
    // `v` only asks for GNU's sed, so it is skipped as a comment is.
    this.match(/(?:[\s;]|#[^\n]*|v[ \d.]*(?![^;\n]))*/y);
    if (this.isDone) return undefined;
    const from = this.#address();
    const isRange = from && this.match(/[ \t]*,[ \t]*/y);
    const to = isRange ? this.#address() : undefined;
    if ((isRange && !to) || from?.kind === "after" || from?.kind === "multiple")
      throw this.error("unexpected `,', `+' or `~'");
    const isNegated = Boolean(this.match(/[ \t]*(!?)[ \t]*/y)?.[1]);
    const name = this.next();
    if (from?.kind === "line" && from.line === 0 && !from.step && to?.kind !== "match") {
      throw name === "r"
        ? new Unsupported("0r", "Join the files with cat.")
        : this.error("invalid usage of line address 0");
    }
    return { name, from, to, isNegated, argument: "", ...this.#arguments(name) };
  }
}

export function parseScript(script: string, run: Run): Instruction[] {
  run.work.spend(20 * script.length);
  const parser = new Parser(script, run);
  const instructions: Instruction[] = [];
  const open: Instruction[] = [];
  const labels = new Map<string, number>();
  for (let each = parser.instruction(); each; each = parser.instruction()) {
    const next = instructions.push(each);
    if (each.name === ":") labels.set(each.argument, next);
    if (each.name === "{") open.push(each);
    if (each.name !== "}") continue;
    const block = open.pop();
    if (!block) throw parser.error("unexpected `}'");
    block.target = next;
  }
  if (open.length > 0) throw parser.error("unmatched `{'");
  for (const each of instructions.filter(({ name }) => "btT".includes(name))) {
    each.target = each.argument ? labels.get(each.argument) : instructions.length;
    if (each.target === undefined) throw new ToolError(`can't find label for jump to \`${each.argument}'`, 4);
  }
  return instructions;
}

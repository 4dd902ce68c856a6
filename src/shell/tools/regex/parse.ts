import { ToolError, Unsupported } from "../errors.ts";
import { CONTROLS, Scanner } from "../strings.ts";

export type Place =
  | "start"
  | "end"
  | "lineStart"
  | "lineEnd"
  | "edge"
  | "inside"
  | "wordStart"
  | "wordEnd"
  | "noWordBefore"
  | "noWordAfter";

export type Node =
  /** One character. `source` is a JavaScript pattern for it. */
  | { kind: "character"; source: string; literal?: string; ignoresCase: boolean }
  | { kind: "sequence" | "choice"; items: Node[] }
  | { kind: "repeat"; body: Node; min: number; max: number; isLazy: boolean }
  | { kind: "group"; body: Node; index: number }
  | { kind: "look"; body: Node; isBehind: boolean; isNegated: boolean }
  | { kind: "reference"; index: number; ignoresCase: boolean }
  | { kind: "place"; place: Place }
  /** `\K` */
  | { kind: "restart" };

export interface Syntax {
  dialect: "fixed" | "basic" | "extended" | "awk" | "perl";
  /** A `{` that starts no count is an error, and not a character. */
  strictBraces?: boolean;
  /** `\n` and `\t` are control characters, in brackets too. The last two dialects imply it. */
  controls?: boolean;
  ignoresCase?: boolean;
  /** `^` and `$` match at each line. */
  multiline?: boolean;
  dotSkipsNewline?: boolean;
  /** `(?U)`, which swaps `*` and `*?`. */
  isUngreedy?: boolean;
  warn?(message: string): void;
}

export const WORD = "\\p{Alphabetic}\\p{Nd}_";
const SPACE = "\\t-\\r \\u2000-\\u2006\\u2008-\\u200a\\u2028\\u2029\\u3000";
const SHORTHANDS: Record<string, string> = { w: WORD, s: SPACE, d: "0-9", h: " \\t" };

/** What each POSIX class holds, as the inside of JavaScript's brackets. */
export const CLASSES = new Map(
  Object.entries({
    alpha: "\\p{Alphabetic}",
    digit: "0-9",
    alnum: "\\p{Alphabetic}0-9",
    upper: "\\p{Uppercase}",
    lower: "\\p{Lowercase}",
    space: SPACE,
    blank: " \\t",
    punct: "\\p{P}\\p{S}",
    cntrl: "\\p{Cc}",
    graph: "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}",
    print: "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Zs}",
    xdigit: "0-9A-Fa-f",
    ascii: "\\0-\\x7f",
  }),
);

const GNU_PLACES: Record<string, Place> = {
  b: "edge",
  B: "inside",
  "<": "wordStart",
  ">": "wordEnd",
  "`": "start",
  "'": "end",
};
const PLACES: Record<string, Record<string, Place>> = {
  awk: { ...GNU_PLACES, y: "edge" },
  perl: { b: "edge", B: "inside", A: "start", z: "end" },
};

const sourceOf = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`;

class Parser extends Scanner {
  groups = 0;
  readonly names = new Map<string, number>();
  #syntax: Syntax;
  #depth = 0;
  readonly #isBasic: boolean;
  readonly #isPerl: boolean;
  /** In the basic dialect, these operators need a backslash. */
  readonly #slash: string;

  constructor(text: string, syntax: Syntax) {
    super(text);
    this.#syntax = syntax;
    this.#isBasic = syntax.dialect === "basic";
    this.#isPerl = syntax.dialect === "perl";
    this.#slash = this.#isBasic ? "\\" : "";
  }

  whole(): Node {
    if (this.#syntax.dialect === "fixed")
      return { kind: "sequence", items: [...this.text].map((each) => this.#literal(each)) };
    const node = this.#choice();
    if (!this.isDone) throw new ToolError("Unmatched ) or \\)");
    return node;
  }

  #choice(): Node {
    const items = [this.#sequence()];
    while (this.eat(`${this.#slash}|`)) items.push(this.#sequence());
    return items.length === 1 && items[0] ? items[0] : { kind: "choice", items };
  }

  #endsSequence(): boolean {
    const closes = this.#depth > 0 || this.#isBasic || this.#isPerl || this.#syntax.strictBraces;
    return this.isDone || this.sees(`${this.#slash}|`) || Boolean(closes && this.sees(`${this.#slash})`));
  }

  #sequence(): Node {
    const items: Node[] = [];
    while (!this.#endsSequence()) {
      const quote = this.#isPerl ? this.match(/\\Q(.*?)(?:\\E|$)/sy)?.[1] : undefined;
      if (quote !== undefined) {
        const literals = [...quote].map((each) => this.#literal(each));
        items.push(...literals.map((each, at) => (at === literals.length - 1 ? this.#repeated(each) : each)));
        continue;
      }
      const isAnchor = this.sees("^");
      const atom = this.#atom(items.length === 0);
      items.push(this.#isBasic && isAnchor && atom.kind === "place" ? atom : this.#repeated(atom));
    }
    return { kind: "sequence", items };
  }

  #count(): [number, number] | undefined {
    if (this.eat("*")) return [0, Infinity];
    if (this.eat(`${this.#slash}+`)) return [1, Infinity];
    if (this.eat(`${this.#slash}?`)) return [0, 1];
    if (!this.sees(`${this.#slash}{`)) return undefined;
    const [found, min = "", comma, max] =
      this.match(this.#isBasic ? /\\\{(?!\\)(\d*)(,?)(\d*)\\\}/y : /\{(?!\})(\d*)(,?)(\d*)\}/y) ?? [];
    if (!found && !this.#isBasic && !this.#syntax.strictBraces) return undefined;
    const most = comma ? Number(max || Infinity) : Number(min);
    if (!found || most < Number(min)) {
      throw new ToolError(`Invalid content of \\{\\}. For a brace itself, write ${this.#isBasic ? "{" : "\\{"}`);
    }
    return [Number(min), most];
  }

  #repeated(atom: Node): Node {
    let body = atom;
    for (let count = this.#count(); count; count = this.#count()) {
      if (this.#isPerl && this.sees("+")) throw new Unsupported("a possessive quantifier");
      body = {
        kind: "repeat",
        body,
        min: count[0],
        max: count[1],
        isLazy: this.#isPerl && this.eat("?") !== Boolean(this.#syntax.isUngreedy),
      };
    }
    return body;
  }

  #set(source: string): Node {
    return { kind: "character", source, ignoresCase: Boolean(this.#syntax.ignoresCase) };
  }

  #literal(literal: string): Node {
    return { kind: "character", source: sourceOf(literal), literal, ignoresCase: Boolean(this.#syntax.ignoresCase) };
  }

  #atom(isFirst: boolean): Node {
    const { multiline, dotSkipsNewline, strictBraces, dialect } = this.#syntax;
    if (this.eat(`${this.#slash}(`)) return this.#group();
    if (this.#isBasic && this.sees("\\{")) throw new ToolError("Invalid preceding regular expression");
    const character = this.next();
    if (character === ".") return this.#set(dotSkipsNewline ? "[^\\n]" : "[^]");
    if (character === "[") return this.#brackets();
    if (character === "\\") return this.#escape();
    if (character === "^" && (isFirst || !this.#isBasic))
      return { kind: "place", place: multiline ? "lineStart" : "start" };
    if (character === "$" && (!this.#isBasic || this.#endsSequence()))
      return { kind: "place", place: multiline ? "lineEnd" : "end" };
    if (!this.#isBasic && (strictBraces ? "*+?{" : dialect === "awk" ? "" : "*+?").includes(character)) {
      if (strictBraces || this.#isPerl)
        throw new ToolError(`Invalid preceding regular expression, before ${character}`);
      this.#syntax.warn?.(`warning: ${character} at start of expression`);
      return { kind: "sequence", items: [] };
    }
    return this.#literal(character);
  }

  #group(): Node {
    const outer = this.#syntax;
    const inside = () => {
      if (++this.#depth > 100) throw new Unsupported("a pattern with groups 100 deep");
      const body = this.#choice();
      if (!this.eat(`${this.#slash})`)) throw new ToolError("Unmatched ( or \\(");
      this.#depth--;
      this.#syntax = outer;
      return body;
    };
    const name = this.#isPerl ? this.match(/\?P?<([A-Za-z_]\w*)>/y)?.[1] : undefined;
    if (name || !this.#isPerl || !this.sees("?")) {
      const index = ++this.groups;
      if (name) this.names.set(name, index);
      return { kind: "group", index, body: inside() };
    }
    const look = this.match(/\?(<?)([=!])/y);
    if (look) return { kind: "look", isBehind: look[1] === "<", isNegated: look[2] === "!", body: inside() };
    const [, on = "", off = "", end] = this.match(/\?([imsU]*)(?:-([imsU]+))?([:)])/y) ?? [];
    if (!end) throw new Unsupported(`the group (${this.text.slice(this.at, this.at + 2)}`);
    const setting = (letter: string, was?: boolean) => !off.includes(letter) && (on.includes(letter) || was);
    this.#syntax = {
      ...outer,
      ignoresCase: setting("i", outer.ignoresCase),
      isUngreedy: setting("U", outer.isUngreedy),
      multiline: setting("m", outer.multiline),
      dotSkipsNewline: !setting("s", !outer.dotSkipsNewline),
    };
    return end === ":" ? inside() : { kind: "sequence", items: [] };
  }

  /** After a backslash: a character that is written by a letter or a number. */
  #control(): string | undefined {
    const { controls, dialect } = this.#syntax;
    if (!controls && dialect !== "awk" && !this.#isPerl) return undefined;
    const hex = this.match(
      this.#isPerl ? /[xu]\{(\p{AHex}{1,5})\}|x(\p{AHex}{2})|u(\p{AHex}{4})/uy : /x(\p{AHex}{1,2})/uy,
    );
    if (hex) return String.fromCodePoint(Number.parseInt(hex.slice(1).join(""), 16));
    const octal = controls ? null : this.match(this.#isPerl ? /0[0-7]{0,2}|[1-3][0-7]{2}/y : /[0-7]{1,3}/y);
    if (octal) return String.fromCodePoint(Number.parseInt(octal[0], 8));
    if (dialect === "awk" && this.eat("b")) return "\b";
    return CONTROLS[this.match(/[afnrtv]/y)?.[0] ?? ""];
  }

  /** After a backslash: a class such as `\w`. */
  #shorthand(): string | undefined {
    const property = this.#isPerl ? this.match(/([pP])(?:\{(\w+)\}|(\w))/y) : null;
    if (property) {
      const name = property[2] ?? property[3] ?? "";
      return `\\${property[1]}{${/^(Latin|Han|Greek|Cyrillic|Arabic|Hebrew|Hiragana|Katakana|Hangul)$/.test(name) ? "sc=" : ""}${name}}`;
    }
    const letter = this.match(this.#isPerl ? /[wsdh]/iy : /[ws]/iy)?.[0];
    return letter && `[${letter < "a" ? "^" : ""}${SHORTHANDS[letter.toLowerCase()]}]`;
  }

  #escape(): Node {
    const control = this.#control();
    if (control) return this.#literal(control);
    const shorthand = this.#shorthand();
    if (shorthand) return this.#set(shorthand);
    const character = this.next();
    if (character === "") throw new ToolError("Trailing backslash");
    const place = (PLACES[this.#syntax.dialect] ?? GNU_PLACES)[character];
    if (place) return { kind: "place", place };
    if (/[1-9]/.test(character)) {
      if (Number(character) > this.groups) throw new ToolError("Invalid back reference");
      return { kind: "reference", index: Number(character), ignoresCase: Boolean(this.#syntax.ignoresCase) };
    }
    if (this.#isPerl && character === "K") return { kind: "restart" };
    if (/[a-z]/i.test(character)) {
      if (this.#isPerl) throw new Unsupported(`\\${character} in a pattern`);
      this.#syntax.warn?.(
        `warning: \\${character} is just "${character}" here${character === "d" ? ". A digit is [0-9]" : ""}`,
      );
    }
    return this.#literal(character);
  }

  #member(): string {
    const character = this.next();
    if (character === "") throw new ToolError("Unmatched [");
    if (character !== "\\") return character;
    const escapes = this.#isPerl || this.#syntax.dialect === "awk";
    if (!escapes && this.#syntax.controls && this.eat("\\")) return character;
    return this.#control() ?? (escapes ? this.next() || this.#member() : character);
  }

  /** Perl's dialect adds `word`, and `^` for the opposite. */
  #class(name: string): string {
    const plain = this.#isPerl ? name.replace(/^\^/, "") : name;
    const members = this.#isPerl && plain === "word" ? WORD : CLASSES.get(plain);
    if (!members) throw new ToolError("Invalid character class name");
    return plain === name ? members : `[^${members}]`;
  }

  #brackets(): Node {
    if (this.match(/:[a-z]+:\]/y)) throw new ToolError("character class syntax is [[:space:]], not [:space:]");
    const isNegated = this.eat("^");
    const members: string[] = [];
    do {
      const name = this.match(/\[:(\^?\w+):\]/y)?.[1];
      if (this.match(/\[([=.]).\1\]/y)) throw new Unsupported("a collating element in brackets");
      const named = name ? this.#class(name) : this.#isPerl && this.match(/\\(?=[wsdhp])/iy) && this.#shorthand();
      const first = named ? "" : this.#member();
      const last = !named && this.match(/-(?!\])/y) ? this.#member() : first;
      if (!(first + last).isWellFormed())
        throw new Unsupported("a byte above 127 in brackets", "Write the character itself.");
      if ((last.codePointAt(0) ?? 0) < (first.codePointAt(0) ?? 0)) throw new ToolError("Invalid range end");
      members.push(named || `${sourceOf(first)}-${sourceOf(last)}`);
    } while (!this.eat("]"));
    // One pair of brackets for the plain members, so that a long list is still one quick test.
    const distinct = [...new Set(members)];
    const plain = distinct.filter((member) => !member.startsWith("["));
    const anyOf = [`[${plain.join("")}]`, ...distinct.filter((member) => member.startsWith("["))].join("|");
    const skipped = this.#syntax.dotSkipsNewline && !this.#isPerl ? "\\n" : "";
    return this.#set(isNegated ? `(?!${anyOf})[^${skipped}]` : anyOf);
  }
}

export function parsePattern(
  pattern: string,
  syntax: Syntax,
): { node: Node; groups: number; names: Map<string, number> } {
  if (pattern.length > 20_000) throw new Unsupported("a pattern of more than 20,000 characters");
  const parser = new Parser(pattern, syntax);
  return { node: parser.whole(), groups: parser.groups, names: parser.names };
}

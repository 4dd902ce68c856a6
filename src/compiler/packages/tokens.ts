// A syntax tree of one large package would not fit the isolate, so packages are read as tokens, in typed arrays.

const [WORD, PUNCTUATION, STRING, NUMBER, PATTERN, TEMPLATE] = [1, 2, 3, 4, 5, 6];
const [KIND, AFTER_BREAK, AFTER_PURE] = [7, 8, 16];
/** A token's start, end, kind and flags, closing token, and enclosing token. */
const FIELDS = 5;

const OPERATOR = /\.\.\.|=>|\+\+|--|\?\.(?!\d)|[=!]==|(?:>>>|<<|>>|\*\*|&&|\|\||\?\?|[-+*/%&|^<>=!])=?|./y;
const NUMERAL = /0[box][\da-f_]+n?|[\d_]*\.?[\d_]*(?:e[-+]?[\d_]+)?n?/iy;
const LINE = /.*/y;
const LICENCE = /^\/[*/]!|@license|@preserve/;
const BEFORE_VALUE = new Set(
  "await case const default delete do else export extends import in instanceof let new of return throw typeof var void yield".split(
    " ",
  ),
);

const isDigit = (char: number) => char >= 48 && char <= 57;
const isBreak = (char: number) => char === 10 || char === 13 || char === 0x2028 || char === 0x2029;
const isSpace = (char: number) => char <= 32 || (char > 127 && /\s/.test(String.fromCharCode(char)));
export const isWordPart = (char: number): boolean =>
  ((char | 32) >= 97 && (char | 32) <= 122) ||
  isDigit(char) ||
  char === 36 ||
  char === 95 ||
  char === 92 ||
  char === 35 ||
  (char > 127 && !isSpace(char));

/** A script's tokens, by index. Throws a `SyntaxError` for a bracket, a string or a comment that does not end. */
export class Tokens {
  readonly code: string;
  readonly licences = new Set<string>();
  length = 0;
  #data: Int32Array;

  constructor(code: string) {
    this.code = code;
    this.#data = new Int32Array(FIELDS * (16 + (code.length >> 4)));
    this.#read();
  }

  #field = (index: number, field: number) => this.#data[FIELDS * index + field] ?? 0;
  #kind = (index: number) => this.#field(index, 2) & KIND;
  start = (index: number): number => this.#field(index, 0);
  end = (index: number): number => this.#field(index, 1);
  /** Empty outside the script. */
  text = (index: number): string => this.code.slice(this.start(index), this.end(index));
  is = (index: number, text: string): boolean =>
    this.end(index) - this.start(index) === text.length && this.code.startsWith(text, this.start(index));
  are = (index: number, ...texts: string[]): boolean => texts.every((text, step) => this.is(index + step, text));
  isWord = (index: number): boolean => this.#kind(index) === WORD;
  isPunctuation = (index: number): boolean => this.#kind(index) === PUNCTUATION;
  isString = (index: number): boolean => this.#kind(index) === STRING;
  isTemplate = (index: number): boolean => this.#kind(index) === TEMPLATE;
  /** A word that does not follow a dot. */
  isName = (index: number): boolean => this.isWord(index) && !this.is(index - 1, ".") && !this.is(index - 1, "?.");
  startsLine = (index: number): boolean => (this.#field(index, 2) & AFTER_BREAK) !== 0;
  isMarkedPure = (index: number): boolean => (this.#field(index, 2) & AFTER_PURE) !== 0;
  /** The bracket that a token is inside, or -1. A closing bracket is inside its opening one. */
  parent = (index: number): number => this.#field(index, 4);

  /** The next token, or for an opening bracket or template the one after its end. */
  after(index: number): number {
    let last = index;
    while (this.#field(last, 3)) last = this.#field(last, 3);
    return last + 1;
  }

  /** The text of a string, or of a template with no expression. */
  value(index: number): string | undefined {
    const text = this.text(index);
    return this.isString(index) || (this.isTemplate(index) && /^`.*`$/s.test(text)) ? text.slice(1, -1) : undefined;
  }

  /** Whether an expression can end with this token. */
  endsValue(index: number): boolean {
    const text = this.text(index);
    if (this.isWord(index)) return !BEFORE_VALUE.has(text) || !this.isName(index);
    if (this.isPunctuation(index)) return /^(?:[)\]}]|\+\+|--)$/.test(text);
    return this.isTemplate(index) ? text.endsWith("`") : index >= 0;
  }

  #startsPattern(): boolean {
    const last = this.length - 1;
    // `of` is also a common name in minified code.
    if (this.is(last, "of")) return this.is(this.parent(last) - 1, "for");
    if (!this.is(last, ")")) return this.is(last, "}") || !this.endsValue(last);
    const keyword = this.parent(last) - 1;
    return this.isName(keyword) && /^(?:if|for|while|with)$/.test(this.text(keyword));
  }

  #fail(at: number): never {
    throw new SyntaxError(`Unexpected text on line ${this.code.slice(0, at).split("\n").length}`);
  }

  #match(pattern: RegExp, at: number): number {
    pattern.lastIndex = at;
    pattern.test(this.code);
    return Math.max(pattern.lastIndex, at + 1);
  }

  /** The end of a string, a regular expression without its flags, or one piece of a template. */
  #closing(start: number, quote: number): number {
    const { code } = this;
    for (let at = start + 1, isInClass = false; at < code.length; at++) {
      const char = code.charCodeAt(at);
      if (char === 92) at += code.startsWith("\r\n", at + 1) ? 2 : 1;
      else if (char === quote && !isInClass) return at + 1;
      else if (quote === 96) {
        if (char === 36 && code[at + 1] === "{") return at + 2;
      } else if (char === 10) break;
      else if (quote === 47 && (char === 91 || char === 93)) isInClass = char === 91;
    }
    return this.#fail(start);
  }

  #wordEnd(start: number): number {
    let at = start;
    while (isWordPart(this.code.charCodeAt(at))) at++;
    return at;
  }

  #add(start: number, end: number, kind: number, parent: number): void {
    const at = FIELDS * this.length++;
    if (at === this.#data.length) {
      const grown = new Int32Array(FIELDS * Math.ceil(1.5 * this.length));
      grown.set(this.#data);
      this.#data = grown;
    }
    this.#data[at] = start;
    this.#data[at + 1] = end;
    this.#data[at + 2] = kind;
    this.#data[at + 4] = parent;
  }

  #read(): void {
    const { code } = this;
    let [open, flags] = [-1, 0];
    for (let at = code.startsWith("#!") ? this.#match(LINE, 0) : 0; at < code.length; ) {
      const char = code.charCodeAt(at);
      if (isSpace(char)) {
        if (isBreak(char)) flags |= AFTER_BREAK;
        at++;
        continue;
      }
      const next = code.charCodeAt(at + 1);
      if (char === 47 && (next === 47 || next === 42)) {
        const end = next === 47 ? this.#match(LINE, at) : code.indexOf("*/", at + 2) + 2;
        if (end < at + 2) this.#fail(at);
        const comment = code.slice(at, end);
        if (comment.includes("\n")) flags |= AFTER_BREAK;
        if (comment.length < 20 && comment.includes("__PURE__")) flags |= AFTER_PURE;
        else if (LICENCE.test(comment)) this.licences.add(comment);
        at = end;
        continue;
      }
      let kind = PUNCTUATION;
      let end = at + 1;
      const closes = char === 41 || char === 93 || char === 125;
      let opens = char === 40 || char === 91 || char === 123;
      if (isDigit(char) || (char === 46 && isDigit(next))) [kind, end] = [NUMBER, this.#match(NUMERAL, at)];
      else if (isWordPart(char)) {
        kind = WORD;
        end = this.#wordEnd(at);
      } else if (char === 34 || char === 39) [kind, end] = [STRING, this.#closing(at, char)];
      else if (char === 96 || (char === 125 && this.isTemplate(open))) {
        [kind, end] = [TEMPLATE, this.#closing(at, 96)];
        opens = code[end - 1] === "{";
      } else if (char === 47 && this.#startsPattern()) [kind, end] = [PATTERN, this.#wordEnd(this.#closing(at, 47))];
      else if (!opens && !closes && char !== 44 && char !== 59) end = this.#match(OPERATOR, at);

      const index = this.length;
      this.#add(at, end, kind | flags, open);
      if (closes) {
        if (open < 0) this.#fail(at);
        this.#data[FIELDS * open + 3] = index;
        open = this.parent(open);
        // A template's middle piece is also the bracket of what follows it.
        if (opens) this.#data[FIELDS * index + 4] = open;
      }
      if (opens) open = index;
      flags = 0;
      at = end;
    }
    if (open >= 0) this.#fail(this.start(open));
  }
}

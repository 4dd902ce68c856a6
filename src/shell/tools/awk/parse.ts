import { ToolError, Unsupported } from "../errors.ts";
import { Scanner } from "../strings.ts";
import { unescaped } from "./values.ts";

type Place =
  | { kind: "variable"; name: string }
  | { kind: "element"; name: string; keys: Expression[] }
  | { kind: "field"; index: Expression };

export type Expression =
  | Place
  | { kind: "constant"; value: string | number }
  | { kind: "regex"; source: string }
  | { kind: "list"; items: Expression[] }
  | { kind: "assign"; place: Place; operator: string; value: Expression; givesOld?: boolean }
  | { kind: "choose"; test: Expression; yes: Expression; no: Expression }
  | { kind: "binary"; operator: string; left: Expression; right: Expression }
  | { kind: "unary"; operator: string; value: Expression }
  | { kind: "in"; keys: Expression[]; name: string }
  | { kind: "call"; name: string; args: Expression[] }
  | { kind: "getline"; place?: Place; source?: Expression; isCommand?: boolean };

export type Statement =
  | { kind: "block"; body: Statement[] }
  | { kind: "expression"; value: Expression }
  | { kind: "print" | "printf"; args: Expression[]; operator?: string; target?: Expression }
  | { kind: "if"; test: Expression; yes: Statement; no?: Statement }
  | { kind: "loop"; test?: Expression; step?: Expression; body: Statement; testsLast?: boolean }
  | { kind: "each"; variable: string; name: string; body: Statement }
  | { kind: "delete"; name: string; keys?: Expression[] }
  | { kind: "jump"; word: string; value?: Expression };

export interface Rule {
  when: string;
  from?: Expression;
  to?: Expression;
  body: Statement;
}

export interface Program {
  rules: Rule[];
  functions: Map<string, { parameters: string[]; body: Statement }>;
  called: Set<string>;
}

const KEYWORD =
  /^(BEGIN|END|function|if|else|while|for|do|in|break|continue|next|nextfile|exit|return|delete|print|printf)$/;
const SPACED_CALL = /^(length|substr|index|split|sub|gsub|gensub|match|sprintf|tolower|toupper|int|close|system)$/;
const GAWK_ONLY = /^(switch|BEGINFILE|ENDFILE|PROCINFO|FIELDWIDTHS|FPAT|RT|ARGIND|CONVFMT)$/;

const TOKEN =
  /"(?:[^"\\\n]|\\.)*"|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?|[A-Za-z_]\w*|\*\*=?|\+\+|--|&&|\|\||>>|!~|[-+*/%^!<>=]=|.|$/sy;

/** The operators that go from left to right, loosest first. "" joins two texts. */
const LEVELS = [
  ["||"],
  ["&&"],
  ["in"],
  ["~", "!~"],
  ["<", "<=", "==", "!=", ">=", ">"],
  ["|"],
  [""],
  ["+", "-"],
  ["*", "/", "%"],
];

const ONE: Expression = { kind: "constant", value: 1 };
const isPlace = (node: Expression): node is Place => ["variable", "element", "field"].includes(node.kind);
const itemsOf = (node: Expression) => (node.kind === "list" ? node.items : [node]);

class Parser extends Scanner {
  readonly program: Program = { rules: [], functions: new Map(), called: new Set() };
  /** Among print's arguments, `>` and `|` redirect. */
  #isInPrint = false;
  #peeked = { at: -1, token: "" };

  #peek(): string {
    if (this.#peeked.at === this.at) return this.#peeked.token;
    this.match(/(?:[ \t\r]|\\\n|#[^\n]*)*/y);
    TOKEN.lastIndex = this.at;
    this.#peeked = { at: this.at, token: TOKEN.exec(this.text)?.[0] ?? "" };
    return this.#peeked.token;
  }

  #take(...tokens: string[]): string | undefined {
    const token = this.#peek();
    if (tokens.length > 0 && !tokens.includes(token)) return undefined;
    this.at += token.length;
    return token;
  }

  #error(): ToolError {
    return new ToolError(`syntax error at ${JSON.stringify(this.text.slice(this.at, this.at + 30) || "the end")}`, 1);
  }

  #expect(token: string): void {
    if (this.#take(token) === undefined) throw this.#error();
  }

  #skip(...tokens: string[]): void {
    while (this.#take("\n", ...tokens));
  }

  #name(): string {
    const token = this.#peek();
    if (GAWK_ONLY.test(token) || token === "@") throw new Unsupported(token);
    if (!/^[A-Za-z_]/.test(token) || KEYWORD.test(token)) throw this.#error();
    return this.#take() ?? "";
  }

  whole(): Program {
    for (this.#skip(";"); this.#peek() !== ""; this.#skip(";")) {
      if (this.#take("function")) {
        const name = this.#name();
        this.#expect("(");
        const parameters = this.#list(")").map((each) => (each.kind === "variable" ? each.name : ""));
        this.program.functions.set(name, { parameters, body: this.#statement() });
        continue;
      }
      const when = this.#take("BEGIN", "END") ?? "";
      const from = when || this.#peek() === "{" ? undefined : this.#expression();
      const to = this.#take(",") ? this.#expression() : undefined;
      if (!(when ? ["{"] : ["{", ";", "\n", ""]).includes(this.#peek())) throw this.#error();
      this.program.rules.push({
        when,
        from,
        to,
        body: this.#peek() === "{" ? this.#statement() : { kind: "print", args: [] },
      });
    }
    return this.program;
  }

  #condition(): Expression {
    this.#expect("(");
    const test = this.#expression();
    this.#expect(")");
    return test;
  }

  #statement(): Statement {
    this.#skip();
    if (this.#take(";")) return { kind: "block", body: [] };
    if (this.#take("{")) {
      const body = [];
      for (this.#skip(";"); !this.#take("}"); this.#skip(";")) body.push(this.#statement());
      return { kind: "block", body };
    }
    if (this.#take("if")) {
      const [test, yes] = [this.#condition(), this.#statement()];
      this.#skip(";");
      return { kind: "if", test, yes, no: this.#take("else") ? this.#statement() : undefined };
    }
    if (this.#take("while")) return { kind: "loop", test: this.#condition(), body: this.#statement() };
    if (this.#take("for")) return this.#for();
    const statement = this.#simple();
    if (!this.#endsStatement()) throw this.#error();
    return statement;
  }

  #endsStatement(): boolean {
    return [";", "\n", "}", ""].includes(this.#peek());
  }

  #for(): Statement {
    const [, variable, name] = this.match(/\s*\(\s*(\w+)\s+in\s+(\w+)\s*\)/y) ?? [];
    if (variable && name) return { kind: "each", variable, name, body: this.#statement() };
    this.#expect("(");
    const [[first], [test], [step]] = [this.#list(";"), this.#list(";"), this.#list(")")];
    const loop: Statement = { kind: "loop", test, step, body: this.#statement() };
    return first ? { kind: "block", body: [{ kind: "expression", value: first }, loop] } : loop;
  }

  #simple(): Statement {
    const word = this.#take("break", "continue", "next", "nextfile", "exit", "return");
    if (word) return { kind: "jump", word, value: this.#endsStatement() ? undefined : this.#expression() };
    if (this.#take("delete"))
      return { kind: "delete", name: this.#name(), keys: this.#take("[") ? this.#list("]") : undefined };
    if (this.#take("do")) {
      const body = this.#statement();
      this.#skip(";");
      this.#expect("while");
      return { kind: "loop", body, test: this.#condition(), testsLast: true };
    }
    const kind = this.#take("print", "printf");
    if (kind !== "print" && kind !== "printf") return { kind: "expression", value: this.#expression() };
    this.#isInPrint = true;
    const args: Expression[] = [];
    const hasArgs = !this.#endsStatement() && ![">", ">>", "|"].includes(this.#peek());
    while (hasArgs && (args.length === 0 || this.#take(","))) args.push(...itemsOf(this.#expression()));
    const operator = this.#take(">", ">>", "|");
    const target = operator ? this.#expression() : undefined;
    this.#isInPrint = false;
    return { kind, args, operator, target };
  }

  #list(end: string): Expression[] {
    const [items, wasInPrint] = [[] as Expression[], this.#isInPrint];
    this.#isInPrint = false;
    while (!this.#take(end)) {
      if (items.length > 0) this.#expect(",");
      items.push(this.#expression());
    }
    this.#isInPrint = wasInPrint;
    return items;
  }

  #expression(): Expression {
    this.#skip();
    const test = this.#binary(0);
    if (!this.#take("?")) return test;
    const yes = this.#expression();
    this.#skip();
    this.#expect(":");
    return { kind: "choose", test, yes, no: this.#expression() };
  }

  #operator(operators: string[]): string | undefined {
    const token = this.#peek();
    if (this.#isInPrint && (token === ">" || token === "|")) return undefined;
    if (operators[0] !== "") return this.#take(...operators);
    return /^([\w"$(]|\.\d|!$)/.test(token) && !KEYWORD.test(token) ? "" : undefined;
  }

  #binary(level: number): Expression {
    const operators = LEVELS[level];
    if (!operators) return this.#unary();
    let left = this.#binary(level + 1);
    for (let operator = this.#operator(operators); operator !== undefined; operator = this.#operator(operators)) {
      if (level < 2) this.#skip();
      if (operator === "in") left = { kind: "in", keys: itemsOf(left), name: this.#name() };
      else if (operator === "|") {
        this.#expect("getline");
        left = { kind: "getline", source: left, isCommand: true, place: this.#getlinePlace() };
      } else left = { kind: "binary", operator, left, right: this.#binary(level + 1) };
    }
    return left;
  }

  #unary(): Expression {
    const sign = this.#take("!", "-", "+");
    if (sign) return { kind: "unary", operator: sign, value: this.#unary() };
    let value = this.#primary();
    const assignment = isPlace(value) && this.#take("=", "+=", "-=", "*=", "/=", "%=", "^=", "++", "--");
    if (assignment && isPlace(value)) {
      if (assignment.endsWith("="))
        return { kind: "assign", place: value, operator: assignment.slice(0, -1), value: this.#expression() };
      value = { kind: "assign", place: value, operator: assignment.charAt(0), value: ONE, givesOld: true };
    }
    return this.#take("^", "**") ? { kind: "binary", operator: "^", left: value, right: this.#unary() } : value;
  }

  #place(): Place {
    const place = this.#primary();
    if (!isPlace(place)) throw this.#error();
    return place;
  }

  #getlinePlace(): Place | undefined {
    return /^[A-Za-z_$]/.test(this.#peek()) && !KEYWORD.test(this.#peek()) ? this.#place() : undefined;
  }

  #primary(): Expression {
    const token = this.#peek();
    if (token.startsWith("/")) {
      const source = this.match(/\/((?:\\.|\[\^?\]?(?:\[:\w+:\]|\\.|\[(?!:\w+:\])|[^[\]\\\n])*\]|[^/\\[\n])*)\//y)?.[1];
      if (source === undefined) throw this.#error();
      return { kind: "regex", source };
    }
    if (this.match(/0x\p{AHex}/uy)) throw new Unsupported("a hexadecimal number");
    if (/^(".|\.?\d)/s.test(token) && this.#take())
      return { kind: "constant", value: token[0] === '"' ? unescaped(token.slice(1, -1)) : Number(token) };
    if (this.#take("$")) return { kind: "field", index: this.#peek() === "-" ? this.#unary() : this.#primary() };
    if (this.#take("++", "--")) return { kind: "assign", place: this.#place(), operator: token.charAt(0), value: ONE };
    if (this.#take("(")) return { kind: "list", items: this.#list(")") };
    if (this.#take("getline"))
      return { kind: "getline", place: this.#getlinePlace(), source: this.#take("<") ? this.#primary() : undefined };
    const name = this.#name();
    const hasArgs = this.eat("(") || (SPACED_CALL.test(name) && this.#take("("));
    if (hasArgs || name === "length") {
      this.program.called.add(name);
      return { kind: "call", name, args: hasArgs ? this.#list(")") : [] };
    }
    if (!this.#take("[")) return { kind: "variable", name };
    const keys = this.#list("]");
    if (this.sees("[")) throw new Unsupported("an array of arrays", "Write a[i, j].");
    return { kind: "element", name, keys };
  }
}

export const parseProgram = (text: string): Program => new Parser(text).whole();

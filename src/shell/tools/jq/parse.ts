import { ToolError, Unsupported } from "../errors.ts";
import { Scanner } from "../strings.ts";
import type { Json } from "./json.ts";

/** The variables of `as`, each with its path into the value. */
export type Pattern = { name: string; path: Json[] }[];

interface Definition {
  /** With its number of parameters, as in "map/1". */
  name: string;
  parameters: string[];
  body: Filter;
}

export type Filter =
  | { kind: "identity" }
  | { kind: "constant"; value: Json }
  | { kind: "text"; parts: (string | Filter)[] }
  | { kind: "array"; body: Filter }
  | { kind: "object"; entries: [key: Filter, value: Filter][] }
  | { kind: "index"; target: Filter; key: Filter }
  | { kind: "iterate"; target: Filter }
  | { kind: "binary"; operator: string; left: Filter; right: Filter }
  | { kind: "if"; test: Filter; yes: Filter; no: Filter }
  | { kind: "try"; body: Filter; handler: Filter }
  | { kind: "bind"; source: Filter; pattern: Pattern; body: Filter }
  | { kind: "fold"; source: Filter; pattern: Pattern; start: Filter; update: Filter; extract?: Filter }
  | { kind: "define"; definition: Definition; body: Filter }
  /** A function, or a variable by its name with the `$`. */
  | { kind: "call"; name: string; args: Filter[] };

export const COMPILE_ERROR = 3;

const IDENTITY: Filter = { kind: "identity" };
const constant = (value: Json): Filter => ({ kind: "constant", value });
const call = (name: string, ...args: Filter[]): Filter => ({
  kind: "call",
  name: name.startsWith("$") ? name : `${name}/${args.length}`,
  args,
});
const piped = (left: Filter, right: Filter): Filter => ({ kind: "binary", operator: "|", left, right });

const NAME = /[A-Za-z_]\w*/y;
const VARIABLE = /\$[A-Za-z_]\w*/y;
/** Loosest first. */
const LEVELS = [
  /\/\/(?!=)/y,
  /(?:\/\/|[|+*/%-])?=(?!=)/y,
  /or\b/y,
  /and\b/y,
  /[=!]=|[<>]=?/y,
  /[+-](?!=)/y,
  /(?:[*%]|\/(?!\/))(?!=)/y,
];

class Parser extends Scanner {
  #take(token: RegExp | string): string | undefined {
    this.match(/(?:\s|#[^\n]*)*/y);
    return typeof token === "string" ? (this.eat(token) ? token : undefined) : this.match(token)?.[0];
  }

  #expect(token: RegExp | string): string {
    const found = this.#take(token);
    if (found !== undefined) return found;
    throw new ToolError(
      `error: syntax error at ${JSON.stringify(this.text.slice(this.at, this.at + 30) || "the end")}`,
      COMPILE_ERROR,
    );
  }

  #until(end: RegExp | string): Filter {
    const filter = this.#pipe();
    this.#expect(end);
    return filter;
  }

  #separated<Item>(separator: string, end: string, item: () => Item): Item[] {
    const items = [];
    while (!this.#take(end)) {
      items.push(item());
      if (!this.#take(separator) && this.#expect(end)) break;
    }
    return items;
  }

  whole(): Filter {
    return this.#take(/$/y) === "" ? IDENTITY : this.#until(/$/y);
  }

  #pipe(hasCommas = true): Filter {
    if (this.#take(/def\b/y)) {
      const name = this.#expect(NAME);
      const parameters = this.#take("(") ? this.#separated(";", ")", () => this.#expect(/\$?[A-Za-z_]\w*/y)) : [];
      this.#expect(":");
      const body = parameters
        .filter((parameter) => parameter.startsWith("$"))
        .reduceRight<Filter>(
          (body, name) => ({ kind: "bind", source: call(name.slice(1)), pattern: [{ name, path: [] }], body }),
          this.#until(";"),
        );
      const definition = {
        name: `${name}/${parameters.length}`,
        parameters: parameters.map((each) => `${each.replace("$", "")}/0`),
        body,
      };
      return { kind: "define", definition, body: this.#take(/$/y) === "" ? IDENTITY : this.#pipe() };
    }
    let left = this.#binary(0);
    while (hasCommas && this.#take(",")) left = { kind: "binary", operator: ",", left, right: this.#binary(0) };
    return this.#take("|") ? piped(left, this.#pipe(hasCommas)) : left;
  }

  #binary(level: number): Filter {
    const pattern = LEVELS[level];
    if (!pattern) return this.#operand();
    let left = this.#binary(level + 1);
    for (let operator = this.#take(pattern); operator; operator = this.#take(pattern)) {
      left = { kind: "binary", operator, left, right: this.#binary(level + 1) };
    }
    return left;
  }

  #operand(): Filter {
    if (this.#take("-")) return { kind: "binary", operator: "-", left: constant(0), right: this.#operand() };
    const source = this.#term();
    if (!this.#take(/as\b/y)) return source;
    const pattern = this.#pattern([]);
    if (this.#take(/\?\/\//y)) throw new Unsupported("a pattern with ?//");
    this.#expect("|");
    return { kind: "bind", source, pattern, body: this.#pipe() };
  }

  #pattern(path: Json[]): Pattern {
    let index = 0;
    if (this.#take("[")) return this.#separated(",", "]", () => this.#pattern([...path, index++])).flat();
    if (!this.#take("{")) return [{ name: this.#expect(VARIABLE), path }];
    return this.#separated(",", "}", () => {
      const name = this.#take(VARIABLE);
      if (name) {
        const inner = [...path, name.slice(1)];
        return [{ name, path: inner }, ...(this.#take(":") ? this.#pattern(inner) : [])];
      }
      if (this.#take("(")) throw new Unsupported("a pattern with a computed key");
      const key = this.#expect(/\w+|"[^"\\]*"/y).replaceAll('"', "");
      this.#expect(":");
      return this.#pattern([...path, key]);
    }).flat();
  }

  #brackets(target: Filter): Filter {
    if (this.#take("]")) return { kind: "iterate", target };
    const start = this.#take(/(?=:)/y) === "" ? constant(null) : this.#pipe();
    if (this.#expect(/[:\]]/y) === "]") return { kind: "index", target, key: start };
    const end = this.#take("]") ? constant(null) : this.#until("]");
    return {
      kind: "index",
      target,
      key: {
        kind: "object",
        entries: [
          [constant("start"), start],
          [constant("end"), end],
        ],
      },
    };
  }

  #term(): Filter {
    let term = this.#primary();
    for (;;) {
      const field = this.#take(/\.[A-Za-z_]\w*/y);
      if (field) term = { kind: "index", target: term, key: constant(field.slice(1)) };
      else if (this.#take('."')) term = { kind: "index", target: term, key: this.#string() };
      else if (this.#take(/\.?\[/y)) term = this.#brackets(term);
      else if (this.#take("?")) term = optional(term);
      else return term;
    }
  }

  /** After its opening quote. */
  #string(format = "@text"): Filter {
    const parts: (string | Filter)[] = [];
    while (!this.eat('"')) {
      const plain = this.match(/(?:\\u\p{AHex}{4}|\\["\\/bfnrt])+|[^"\\]+/uy)?.[0];
      if (plain) parts.push(plain.startsWith("\\") ? JSON.parse(`"${plain}"`) : plain);
      else if (this.#expect("\\(")) parts.push(piped(this.#until(")"), call(format)));
    }
    return { kind: "text", parts };
  }

  #entry(): [Filter, Filter] {
    const variable = this.#take(VARIABLE);
    if (variable)
      return this.#take(":") ? [call(variable), this.#pipe(false)] : [constant(variable.slice(1)), call(variable)];
    const key = this.#take('"') ? this.#string() : this.#take("(") ? this.#until(")") : constant(this.#expect(NAME));
    return [key, this.#take(":") ? this.#pipe(false) : { kind: "index", target: IDENTITY, key }];
  }

  #if(): Filter {
    const [test, yes, word] = [this.#until(/then\b/y), this.#pipe(), this.#expect(/(elif|else|end)\b/y)];
    return {
      kind: "if",
      test,
      yes,
      no: word === "elif" ? this.#if() : word === "else" ? this.#until(/end\b/y) : IDENTITY,
    };
  }

  #fold(extracts: boolean): Filter {
    const source = this.#term();
    this.#expect(/as\b/y);
    const pattern = this.#pattern([]);
    this.#expect("(");
    const [start, update] = [this.#until(";"), this.#pipe()];
    const extract = extracts ? (this.#take(";") ? this.#pipe() : IDENTITY) : undefined;
    this.#expect(")");
    return { kind: "fold", source, pattern, start, update, extract };
  }

  #primary(): Filter {
    const literal = this.#take(/(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|(?:true|false|null)\b/iy);
    if (literal)
      return constant(/^[\d.]/.test(literal) ? Number(literal) : literal === "null" ? null : literal === "true");
    if (this.#take("..")) return call("recurse");
    if (this.#take(/(?=\.[A-Za-z_"[])|\./y) !== undefined) return IDENTITY;
    if (this.#take('"')) return this.#string();
    if (this.#take("(")) return this.#until(")");
    if (this.#take("[")) return { kind: "array", body: this.#take("]") ? call("empty") : this.#until("]") };
    if (this.#take("{")) return { kind: "object", entries: this.#separated(",", "}", () => this.#entry()) };
    const name = this.#expect(/(?!(?:then|elif|else|end|as|and|or|catch)\b)[$@]?[A-Za-z_]\w*/y);
    if (name === "if") return this.#if();
    if (name === "reduce" || name === "foreach") return this.#fold(name === "foreach");
    if (name === "try")
      return { kind: "try", body: this.#term(), handler: this.#take(/catch\b/y) ? this.#term() : call("empty") };
    if (["label", "import", "include"].includes(name)) throw new Unsupported(name);
    if (name.startsWith("@") && this.#take('"')) return this.#string(name);
    return call(name, ...(this.#take("(") ? this.#separated(";", ")", () => this.#pipe()) : []));
  }
}

/** `?` covers only the last step, so that `.[].a?` goes on after an item that has no members. */
function optional(term: Filter): Filter {
  const isStep = term.kind === "iterate" || (term.kind === "index" && term.key.kind === "constant");
  const attempt = (body: Filter): Filter => ({ kind: "try", body, handler: call("empty") });
  return isStep ? piped(term.target, attempt({ ...term, target: IDENTITY })) : attempt(term);
}

export const parseFilter = (text: string): Filter => new Parser(text).whole();

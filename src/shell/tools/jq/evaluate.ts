import { ToolError, Unsupported } from "../errors.ts";
import { checkCount } from "../strings.ts";
import type { Work } from "../work.ts";
import { NATIVES } from "./functions.ts";
import { described, isTrue, JqError, type Json, joinTexts } from "./json.ts";
import { charged, index, operate, valueAt, without, withValue } from "./operations.ts";
import { COMPILE_ERROR, type Filter, type Pattern } from "./parse.ts";

/** A value, with the way to it while `path` or an assignment asks for that. */
interface Item {
  value: Json;
  path?: Json[];
}

/** One name, and the names around it. A function's `home` is where its body was written. */
export type Scope =
  { name: string; outer: Scope; value?: Json; body?: Filter; parameters?: string[]; home?: Scope } | undefined;

type Of<Kind> = Extract<Filter, { kind: Kind }>;

const NODE_STEPS = 10;
const GENERATORS = ["empty/0", "path/1", "getpath/1", "limit/2", "range/3", "inputs/0", "recurse/0", "_unfold/1"];
/** Functions of jq's that are not written here. */
const RARE = `gmtime mktime strptime tostream fromstream truncate_stream tojsonstream combinations bsearch repeat skip
  debug builtins input_line_number ascii toboolean trimstr isvalid parent parents root @urid nan isnan isinfinite isnormal
  isfinite sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh atan2 cbrt exp2 exp10 hypot copysign drem fdim fma
  frexp ldexp logb modf nearbyint remainder scalbln scalbn significand`.split(/\s+/);

function lookUp(scope: Scope, name: string): Scope {
  let found = scope;
  while (found && found.name !== name) found = found.outer;
  return found;
}

/** The scope after a filter's leading definitions. */
export function scopeAfter(filter: Filter, outer: Scope): Scope {
  if (filter.kind !== "define") return outer;
  const scope: Scope = { ...filter.definition, outer };
  scope.home = scope;
  return scopeAfter(filter.body, scope);
}

/** Finds an unknown name before anything runs, where no `try` can hide it. */
export function checkNames(node: unknown, scope: Scope): void {
  if (typeof node !== "object" || node === null) return;
  const filter = node as Filter;
  const within = (names: string[]) => names.reduce<Scope>((outer, name) => ({ name, outer }), scope);
  if (
    filter.kind === "call" &&
    !lookUp(scope, filter.name) &&
    !NATIVES.has(filter.name) &&
    !GENERATORS.includes(filter.name)
  ) {
    if (RARE.some((name) => filter.name.startsWith(`${name}/`))) throw new Unsupported(`the function ${filter.name}`);
    throw new ToolError(`error: ${filter.name} is not defined, or is not supported in this shell`, COMPILE_ERROR);
  }
  const names =
    filter.kind === "define"
      ? [filter.definition.name, ...filter.definition.parameters]
      : "pattern" in filter
        ? filter.pattern.map(({ name }) => name)
        : [];
  for (const child of Object.values(node)) checkNames(child, within(names));
}

export class Evaluator {
  readonly #work: Work;
  readonly #inputs: Iterator<Json>;

  constructor(work: Work, inputs: Iterator<Json>) {
    this.#work = work;
    this.#inputs = inputs;
  }

  *values(filter: Filter, value: Json, scope: Scope): Generator<Json> {
    for (const item of this.#items(filter, { value }, scope)) yield item.value;
  }

  /** Every way to take one value from each filter. */
  *#combinations([first, ...rest]: Filter[], input: Json, scope: Scope): Generator<Json[]> {
    if (!first) yield [];
    else
      for (const value of this.values(first, input, scope))
        for (const others of this.#combinations(rest, input, scope)) yield [value, ...others];
  }

  #paths(filter: Filter, value: Json, scope: Scope): Json[][] {
    return Array.from(this.#items(filter, { value, path: [] }, scope), (item) => {
      if (!item.path) throw new JqError(`Invalid path expression with result ${described(item.value)}`);
      return charged(item.path, this.#work);
    });
  }

  #bound(pattern: Pattern, value: Json, scope: Scope): Scope {
    return pattern.reduce<Scope>(
      (outer, { name, path }) => ({ name, outer, value: valueAt(value, path, this.#work) }),
      scope,
    );
  }

  *#assign({ operator, left, right }: Of<"binary">, input: Json, scope: Scope): Generator<Item> {
    const work = this.#work;
    for (const given of operator === "|=" ? [null] : this.values(right, input, scope)) {
      let value = input;
      const emptied = [];
      for (const path of this.#paths(left, input, scope)) {
        const old = valueAt(value, path, work);
        const [next] =
          operator === "|="
            ? this.values(right, old, scope)
            : operator === "="
              ? [given]
              : operator === "//="
                ? [isTrue(old) ? old : given]
                : [operate(operator.slice(0, -1), old, given, work)];
        if (next === undefined) emptied.push(path);
        else value = withValue(value, path, next, work);
      }
      yield { value: without(value, emptied, work) };
    }
  }

  *#binary(filter: Of<"binary">, input: Item, scope: Scope): Generator<Item> {
    const { operator, left, right } = filter;
    if (operator === "|") for (const item of this.#items(left, input, scope)) yield* this.#items(right, item, scope);
    else if (operator === ",") for (const side of [left, right]) yield* this.#items(side, input, scope);
    else if (operator === "//") {
      const found = [...this.#items(left, input, scope)].filter(({ value }) => isTrue(value));
      yield* found.length > 0 ? found : this.#items(right, input, scope);
    } else if (operator === "and" || operator === "or") {
      for (const first of this.values(left, input.value, scope)) {
        const isSettled = isTrue(first) === (operator === "or");
        for (const value of isSettled ? [first] : this.values(right, input.value, scope))
          yield { value: isTrue(value) };
      }
    } else if (/^[^=!<>]*=$/.test(operator)) yield* this.#assign(filter, input.value, scope);
    else {
      for (const b of this.values(right, input.value, scope))
        for (const a of this.values(left, input.value, scope)) yield { value: operate(operator, a, b, this.#work) };
    }
  }

  /** `..`, at a fraction of the steps that it would take in jq's own language. */
  *#descend({ value, path }: Item): Generator<Item> {
    this.#work.spend(NODE_STEPS);
    yield { value, path };
    if (typeof value !== "object" || value === null) return;
    for (const [key, item] of value.entries()) yield* this.#descend({ value: item, path: path && [...path, key] });
  }

  /** As `recurse`, but with a list of its own, so that a long loop does not fill the call stack. */
  *#unfold(next: Filter, input: Item, scope: Scope): Generator<Item> {
    const waiting = [input];
    for (let item = waiting.pop(); item; item = waiting.pop()) {
      yield item;
      for (const each of [...this.#items(next, item, scope)].reverse()) checkCount(waiting.push(each));
    }
  }

  *#generate({ name, args }: Of<"call">, input: Item, scope: Scope): Generator<Item> {
    const work = this.#work;
    const [first, second] = args;
    if (name === "path/1" && first) return yield* this.#paths(first, input.value, scope).map((value) => ({ value }));
    if (name === "recurse/0") return yield* this.#descend(input);
    if (name === "_unfold/1" && first) return yield* this.#unfold(first, input, scope);
    if (name === "inputs/0")
      for (let next = this.#inputs.next(); !next.done; next = this.#inputs.next()) yield { value: next.value };
    const native = NATIVES.get(name);
    for (const values of this.#combinations(name === "limit/2" ? args.slice(0, 1) : args, input.value, scope)) {
      const [a = null, b, step] = values;
      if (native && typeof input.value === "string") charged(input.value, work);
      if (native) yield { value: charged(native(input.value, values, work), work) };
      else if (name === "getpath/1") {
        if (!Array.isArray(a)) throw new JqError("Path must be specified as an array");
        yield { value: valueAt(input.value, a, work), path: input.path?.concat(a) };
      } else if (name === "limit/2" && second)
        yield* this.#items(second, input, scope).take(Math.max(0, Number(a) || 0));
      else if (name === "range/3") {
        if (typeof a !== "number" || typeof b !== "number" || typeof step !== "number")
          throw new JqError("Range bounds must be numeric");
        for (let value = a; step > 0 ? value < b : step < 0 && value > b; value += step) {
          work.spend(NODE_STEPS);
          yield { value };
        }
      }
    }
  }

  #call(filter: Of<"call">, input: Item, scope: Scope): Iterable<Item> {
    const found = lookUp(scope, filter.name);
    if (!found) return this.#generate(filter, input, scope);
    if (!found.body) return [{ value: found.value ?? null }];
    const inner = (found.parameters ?? []).reduce<Scope>(
      (outer, name, at) => ({ name, outer, body: filter.args[at], home: scope }),
      found.home,
    );
    return this.#items(found.body, input, inner);
  }

  *#fold({ source, pattern, start, update, extract }: Of<"fold">, input: Json, scope: Scope): Generator<Item> {
    for (let state of this.values(start, input, scope)) {
      for (const each of this.values(source, input, scope)) {
        const inner = this.#bound(pattern, each, scope);
        const states = [...this.values(update, state, inner)];
        for (const value of states) if (extract) yield* this.#items(extract, { value }, inner);
        state = states.at(-1) ?? null;
      }
      if (!extract) yield { value: state };
    }
  }

  *#items(filter: Filter, input: Item, scope: Scope): Generator<Item> {
    const work = this.#work;
    work.spend(NODE_STEPS);
    switch (filter.kind) {
      case "identity":
        return yield input;
      case "constant":
        return yield { value: filter.value };
      case "text": {
        const parts = filter.parts.map(
          (part): Filter => (typeof part === "string" ? { kind: "constant", value: part } : part),
        );
        for (const texts of this.#combinations(parts.reverse(), input.value, scope))
          yield { value: charged(joinTexts(texts.map(String).reverse(), ""), work) };
        return;
      }
      case "array": {
        const items: Json[] = [];
        for (const value of this.values(filter.body, input.value, scope)) checkCount(items.push(value));
        return yield { value: charged(items, work) };
      }
      case "object":
        for (const values of this.#combinations(filter.entries.flat(), input.value, scope)) {
          const entries = filter.entries.map((_, at): [string, Json] => {
            const key = values[2 * at] ?? null;
            if (typeof key !== "string") throw new JqError(`Cannot use ${described(key)} as object key`);
            return [key, values[2 * at + 1] ?? null];
          });
          yield { value: charged(new Map(entries), work) };
        }
        return;
      case "index":
        for (const key of this.values(filter.key, input.value, scope)) {
          for (const { value, path } of this.#items(filter.target, input, scope))
            yield { value: index(value, key, work), path: path && [...path, key] };
        }
        return;
      case "iterate":
        for (const { value, path } of this.#items(filter.target, input, scope)) {
          if (typeof value !== "object" || value === null) throw new JqError(`Cannot iterate over ${described(value)}`);
          for (const [key, item] of value.entries()) {
            work.spend(NODE_STEPS);
            yield { value: item, path: path && [...path, key] };
          }
        }
        return;
      case "if":
        for (const test of this.values(filter.test, input.value, scope))
          yield* this.#items(isTrue(test) ? filter.yes : filter.no, input, scope);
        return;
      case "try":
        try {
          return yield* this.#items(filter.body, input, scope);
        } catch (error) {
          if (!(error instanceof JqError)) throw error;
          work.spend(200);
          return yield* this.#items(filter.handler, { value: error.value }, scope);
        }
      case "bind":
        for (const value of this.values(filter.source, input.value, scope))
          yield* this.#items(filter.body, input, this.#bound(filter.pattern, value, scope));
        return;
      case "define":
        return yield* this.#items(filter.body, input, scopeAfter({ ...filter, body: { kind: "identity" } }, scope));
      case "fold":
        return yield* this.#fold(filter, input.value, scope);
      case "binary":
        return yield* this.#binary(filter, input, scope);
      default:
        return yield* this.#call(filter, input, scope);
    }
  }
}

import { ToolError, Unsupported } from "../errors.ts";
import { checkCount } from "../strings.ts";
import type { Paced, Work } from "../work.ts";
import { NATIVES, PACED_NATIVES } from "./functions.ts";
import { collected, described, type Flow, isTrue, JqError, type Json, joinTexts, sizeOf } from "./json.ts";
import { charged, index, operate, subtracted, valueAt, without, withValue } from "./operations.ts";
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
    !PACED_NATIVES.has(filter.name) &&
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

/** Each loop over a flow passes its pauses on. */
export class Evaluator {
  readonly #work: Work;
  readonly #inputs: Iterator<Json | undefined>;

  constructor(work: Work, inputs: Iterator<Json | undefined>) {
    this.#work = work;
    this.#inputs = inputs;
  }

  *values(filter: Filter, value: Json, scope: Scope): Flow<Json> {
    for (const item of this.#items(filter, { value }, scope)) yield item?.value;
  }

  /** Every way to take one value from each filter. */
  *#combinations([first, ...rest]: Filter[], input: Json, scope: Scope): Flow<Json[]> {
    if (!first) return yield [];
    for (const item of this.#items(first, { value: input }, scope)) {
      if (!item) yield;
      else for (const others of this.#combinations(rest, input, scope)) yield others && [item.value, ...others];
    }
  }

  *#paths(filter: Filter, value: Json, scope: Scope): Flow<Json[]> {
    for (const item of this.#items(filter, { value, path: [] }, scope)) {
      if (item && !item.path) throw new JqError(`Invalid path expression with result ${described(item.value)}`);
      yield item?.path;
    }
  }

  #bound(pattern: Pattern, value: Json, scope: Scope): Scope {
    return pattern.reduce<Scope>(
      (outer, { name, path }) => ({ name, outer, value: valueAt(value, path, this.#work) }),
      scope,
    );
  }

  /** Of all that was made since `held`, only this value is still in use. */
  #keepOnly(value: Json, held: number): void {
    const work = this.#work;
    const size = sizeOf(value, Math.max(0, work.held - held));
    work.spend(size >> 4);
    work.held = held + size;
  }

  *#assigned({ operator, left, right }: Of<"binary">, input: Json, given: Json, scope: Scope): Paced<Json> {
    const work = this.#work;
    const copies = new Set<Json>();
    const emptied = [];
    let value = input;
    for (const path of this.#paths(left, input, scope)) {
      if (!path) {
        yield;
        continue;
      }
      const old = valueAt(value, path, work);
      // The new value may hold the old, or a slice of it, more than once.
      if (copies.has(old) || path.at(-1) instanceof Map) copies.clear();
      const held = work.held;
      const [next] =
        operator === "|="
          ? yield* collected(this.values(right, old, scope), work, 1)
          : operator === "="
            ? [given]
            : operator === "//="
              ? [isTrue(old) ? old : given]
              : [yield* this.#operate(operator.slice(0, -1), old, given)];
      this.#keepOnly(next ?? null, held);
      if (next === undefined) emptied.push(path);
      else value = withValue(value, path, next, work, copies);
    }
    return yield* without(value, emptied, work);
  }

  *#operate(operator: string, a: Json, b: Json): Paced<Json> {
    const subtracts = operator === "-" && Array.isArray(a) && Array.isArray(b);
    return subtracts ? yield* subtracted(a, b, this.#work) : operate(operator, a, b, this.#work);
  }

  *#binary(filter: Of<"binary">, input: Item, scope: Scope): Flow<Item> {
    const { operator, left, right } = filter;
    if (operator === "|") {
      for (const item of this.#items(left, input, scope)) item ? yield* this.#items(right, item, scope) : yield;
    } else if (operator === ",") for (const side of [left, right]) yield* this.#items(side, input, scope);
    else if (operator === "//") {
      let hasFound = false;
      for (const item of this.#items(left, input, scope)) {
        if (item && !isTrue(item.value)) continue;
        hasFound ||= item !== undefined;
        yield item;
      }
      if (!hasFound) yield* this.#items(right, input, scope);
    } else if (operator === "and" || operator === "or") {
      for (const first of this.values(left, input.value, scope)) {
        const isSettled = first === undefined || isTrue(first) === (operator === "or");
        for (const value of isSettled ? [first] : this.values(right, input.value, scope))
          yield value === undefined ? undefined : { value: isTrue(value) };
      }
    } else if (/^[^=!<>]*=$/.test(operator)) {
      for (const given of operator === "|=" ? [null] : this.values(right, input.value, scope))
        yield given === undefined ? undefined : { value: yield* this.#assigned(filter, input.value, given, scope) };
    } else {
      for (const b of this.values(right, input.value, scope)) {
        if (b === undefined) yield;
        else
          for (const a of this.values(left, input.value, scope))
            yield a === undefined ? undefined : { value: yield* this.#operate(operator, a, b) };
      }
    }
  }

  /** `..`, at a fraction of the steps that it would take in jq's own language. */
  *#descend({ value, path }: Item): Flow<Item> {
    if (this.#work.takes(NODE_STEPS)) yield;
    yield { value, path };
    if (typeof value !== "object" || value === null) return;
    for (const [key, item] of value.entries()) yield* this.#descend({ value: item, path: path && [...path, key] });
  }

  /** As `recurse`, but with a list of its own, so that a long loop does not fill the call stack. */
  *#unfold(next: Filter, input: Item, scope: Scope): Flow<Item> {
    const work = this.#work;
    const waiting = [input];
    for (let item = waiting.pop(); item; item = waiting.pop()) {
      yield item;
      const held = work.held;
      const found = yield* collected(this.#items(next, item, scope), work);
      // One successor only takes the place of the item.
      if (found.length <= 1 && waiting.length === 0) work.held = held;
      for (const each of found.reverse()) checkCount(waiting.push(each));
    }
  }

  *#limited(flow: Flow<Item>, count: number): Flow<Item> {
    let left = count;
    for (const item of left >= 1 ? flow : []) {
      yield item;
      if (item && --left < 1) return;
    }
  }

  *#generate({ name, args }: Of<"call">, input: Item, scope: Scope): Flow<Item> {
    const work = this.#work;
    const [first, second] = args;
    if (name === "path/1" && first) {
      for (const value of this.#paths(first, input.value, scope))
        yield value && { value: charged(value.slice(), work) };
      return;
    }
    if (name === "recurse/0") return yield* this.#descend(input);
    if (name === "_unfold/1" && first) return yield* this.#unfold(first, input, scope);
    if (name === "inputs/0")
      for (let next = this.#inputs.next(); !next.done; next = this.#inputs.next())
        yield next.value === undefined ? undefined : { value: next.value };
    const [native, paced] = [NATIVES.get(name), PACED_NATIVES.get(name)];
    for (const values of this.#combinations(name === "limit/2" ? args.slice(0, 1) : args, input.value, scope)) {
      if (!values) {
        yield;
        continue;
      }
      const [a = null, b, step] = values;
      if (native && typeof input.value === "string") work.spend(input.value.length >> 2);
      if (native) yield { value: charged(native(input.value, values, work), work) };
      else if (paced) yield { value: charged(yield* paced(input.value, values, work), work) };
      else if (name === "getpath/1") {
        if (!Array.isArray(a)) throw new JqError("Path must be specified as an array");
        yield { value: valueAt(input.value, a, work), path: input.path?.concat(a) };
      } else if (name === "limit/2" && second) yield* this.#limited(this.#items(second, input, scope), Number(a));
      else if (name === "range/3") {
        if (typeof a !== "number" || typeof b !== "number" || typeof step !== "number")
          throw new JqError("Range bounds must be numeric");
        for (let value = a; step > 0 ? value < b : step < 0 && value > b; value += step) {
          if (work.takes(NODE_STEPS)) yield;
          yield { value };
        }
      }
    }
  }

  #call(filter: Of<"call">, input: Item, scope: Scope): Iterable<Item | undefined> {
    const found = lookUp(scope, filter.name);
    if (!found) return this.#generate(filter, input, scope);
    if (!found.body) return [{ value: found.value ?? null }];
    const inner = (found.parameters ?? []).reduce<Scope>(
      (outer, name, at) => ({ name, outer, body: filter.args[at], home: scope }),
      found.home,
    );
    return this.#items(found.body, input, inner);
  }

  *#fold({ source, pattern, start, update, extract }: Of<"fold">, input: Json, scope: Scope): Flow<Item> {
    const work = this.#work;
    for (let state of this.values(start, input, scope)) {
      if (state === undefined) {
        yield;
        continue;
      }
      const held = work.held;
      let measured = 0;
      for (const each of this.values(source, input, scope)) {
        if (each === undefined) {
          yield;
          continue;
        }
        const inner = this.#bound(pattern, each, scope);
        const states: Json[] = yield* collected(this.values(update, state, inner), work);
        for (const value of states) if (extract) yield* this.#items(extract, { value }, inner);
        state = states.at(-1) ?? null;
        // Whoever takes what `foreach` gives may keep every state.
        if (extract || work.held - held < 1.5 * measured + 1_000_000) continue;
        this.#keepOnly(state, held);
        measured = work.held - held;
      }
      if (!extract) yield { value: state };
    }
  }

  *#array(body: Filter, input: Json, scope: Scope): Paced<Json[]> {
    const items: Json[] = [];
    let held = this.#work.held;
    for (const item of this.#items(body, { value: input }, scope)) {
      if (!item) {
        yield;
        continue;
      }
      checkCount(items.push(item.value));
      this.#keepOnly(item.value, held);
      held = this.#work.held;
    }
    // An array that has grown has room to spare.
    return charged(items.length < 1000 ? items.slice() : items, this.#work);
  }

  *#items(filter: Filter, input: Item, scope: Scope): Flow<Item> {
    const work = this.#work;
    if (work.takes(NODE_STEPS)) yield;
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
          yield texts && { value: charged(joinTexts(texts.map(String).reverse(), ""), work) };
        return;
      }
      case "array":
        return yield { value: yield* this.#array(filter.body, input.value, scope) };
      case "object":
        for (const values of this.#combinations(filter.entries.flat(), input.value, scope)) {
          const entries =
            values &&
            filter.entries.map((_, at): [string, Json] => {
              const key = values[2 * at] ?? null;
              if (typeof key !== "string") throw new JqError(`Cannot use ${described(key)} as object key`);
              return [key, values[2 * at + 1] ?? null];
            });
          yield entries && { value: charged(new Map(entries), work) };
        }
        return;
      case "index":
        for (const key of this.values(filter.key, input.value, scope)) {
          if (key === undefined) yield;
          else
            for (const item of this.#items(filter.target, input, scope))
              yield item && { value: index(item.value, key, work), path: item.path && [...item.path, key] };
        }
        return;
      case "iterate":
        for (const target of this.#items(filter.target, input, scope)) {
          if (!target) {
            yield;
            continue;
          }
          const { value, path } = target;
          if (typeof value !== "object" || value === null) throw new JqError(`Cannot iterate over ${described(value)}`);
          for (const [key, item] of value.entries()) {
            if (work.takes(NODE_STEPS)) yield;
            yield { value: item, path: path && [...path, key] };
          }
        }
        return;
      case "if":
        for (const test of this.values(filter.test, input.value, scope))
          test === undefined ? yield : yield* this.#items(isTrue(test) ? filter.yes : filter.no, input, scope);
        return;
      case "try":
        try {
          return yield* this.#items(filter.body, input, scope);
        } catch (error) {
          if (!(error instanceof JqError)) throw error;
          work.spend(400);
          return yield* this.#items(filter.handler, { value: error.value }, scope);
        }
      case "bind":
        for (const value of this.values(filter.source, input.value, scope))
          value === undefined
            ? yield
            : yield* this.#items(filter.body, input, this.#bound(filter.pattern, value, scope));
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

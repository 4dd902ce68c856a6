import { sorted } from "../sorting.ts";
import { checkCount, checkLength, joined, lengthOf, offsetOf, split } from "../strings.ts";
import type { Paced, Work } from "../work.ts";
import { compareJson, described, JqError, type Json, ownSizeOf, typeOf } from "./json.ts";

const ORDERS: Record<string, number[]> = { "<": [-1], "<=": [-1, 0], "==": [0], "!=": [-1, 1], ">=": [0, 1], ">": [1] };
const VERBS: Record<string, string> = {
  "+": "added",
  "-": "subtracted",
  "*": "multiplied",
  "/": "divided",
  "%": "divided",
};

/** A new value is charged by its size, which bounds the memory of all that a filter makes. */
export function charged<Value extends Json>(value: Value, work: Work): Value {
  if (Array.isArray(value)) checkCount(value.length);
  const size = ownSizeOf(value);
  work.spend(typeof value === "string" ? size >> 2 : size >> 1);
  work.hold(size);
  return value;
}

function merged(a: Map<string, Json>, b: Map<string, Json>, work: Work): Json {
  const result = charged(new Map(a), work);
  for (const [key, value] of b) {
    const old = a.get(key);
    result.set(key, old instanceof Map && value instanceof Map ? merged(old, value, work) : value);
  }
  return result;
}

function combined(operator: string, a: Json, b: Json, work: Work): Json | undefined {
  if (typeof a === "number" && typeof b === "number") {
    if (operator === "/" || operator === "%")
      return (operator === "/" ? b : Math.trunc(b)) === 0
        ? undefined
        : operator === "/"
          ? a / b
          : Math.trunc(a) % Math.trunc(b);
    return operator === "+" ? a + b : operator === "-" ? a - b : a * b;
  }
  if (operator === "+" && (a === null || b === null)) return a ?? b;
  if (typeof a === "string" && typeof b === "string")
    return operator === "+" ? joined(a, b) : operator === "/" ? (a ? split(a, b) : []) : undefined;
  if (a instanceof Map && b instanceof Map)
    return operator === "+" ? new Map([...a, ...b]) : operator === "*" ? merged(a, b, work) : undefined;
  if (Array.isArray(a) && Array.isArray(b)) return operator === "+" ? a.concat(b) : undefined;
  if (operator !== "*" || typeof a !== "string" || typeof b !== "number") return undefined;
  checkLength(a.length * b);
  return b > 0 ? a.repeat(Math.max(1, b)) : null;
}

export function* subtracted(a: Json[], b: Json[], work: Work): Paced<Json[]> {
  const isScalar = (value: Json) => typeof value !== "object";
  const [scalars, others] = [new Set(b.filter(isScalar)), b.filter((value) => !isScalar(value))];
  const kept = [];
  for (const item of a) {
    if (work.takes(5)) yield;
    if (isScalar(item) ? !scalars.has(item) : others.every((other) => compareJson(item, other, work))) kept.push(item);
  }
  return charged(kept, work);
}

export function operate(operator: string, a: Json, b: Json, work: Work): Json {
  const orders = ORDERS[operator];
  const result = orders ? orders.includes(compareJson(a, b, work)) : combined(operator, a, b, work);
  if (result === undefined) throw new JqError(`${described(a)} and ${described(b)} cannot be ${VERBS[operator]}`);
  return charged(result, work);
}

/** The key of `.[1:3]` is an object with a start and an end. */
function boundsOf(key: Map<string, Json>, length: number): [number, number] {
  const [start = 0, end = length] = ["start", "end"].map((name) => {
    const bound = key.get(name) ?? (name === "end" ? length : 0);
    if (typeof bound !== "number") throw new JqError("Start and end indices of a slice must be numbers");
    return Math.max(0, Math[name === "end" ? "ceil" : "floor"](bound < 0 ? bound + length : bound));
  });
  return [start, Math.max(start, end)];
}

const cannotIndex = (value: Json, key: Json) =>
  new JqError(
    `Cannot index ${typeOf(value)} with ${typeof key === "string" ? `string ${JSON.stringify(key)}` : typeOf(key)}`,
  );

export function index(value: Json, key: Json, work: Work): Json {
  if (value instanceof Map && typeof key === "string") return value.get(key) ?? null;
  if (Array.isArray(value) && typeof key === "number") return value.at(key) ?? null;
  if (Array.isArray(value) && key instanceof Map) return charged(value.slice(...boundsOf(key, value.length)), work);
  if (typeof value === "string" && key instanceof Map) {
    work.spend(value.length >> 3);
    const [start, end] = boundsOf(key, lengthOf(value));
    return value.slice(offsetOf(value, start), offsetOf(value, end));
  }
  if (value === null && key !== null) return null;
  throw cannotIndex(value, key);
}

export const valueAt = (value: Json, path: Json[], work: Work): Json =>
  path.reduce((inner, key) => index(inner, key, work), value);

/**
 * A copy with another value at a path, or with none there. `copies` has those that a series of changes has made so far.
 * Nothing else sees them, so they are changed in place.
 */
export function withValue(
  value: Json,
  [key, ...rest]: Json[],
  replacement: Json | undefined,
  work: Work,
  copies = new Set<Json>(),
): Json {
  if (key === undefined) return replacement ?? null;
  const old = index(value, key, work);
  if (replacement === undefined && (value === null || (old === null && rest.length > 0))) return value;
  const inner = rest.length > 0 ? withValue(old, rest, replacement, work, copies) : replacement;
  work.spend(20);
  if (typeof key === "string") {
    const object =
      value instanceof Map && copies.has(value) ? value : charged(new Map(value instanceof Map ? value : []), work);
    if (inner === undefined) object.delete(key);
    else object.set(key, inner);
    copies.add(object);
    return object;
  }
  if (typeof value === "string") throw cannotIndex(value, key);
  const array = Array.isArray(value) ? value : [];
  const at = typeof key === "number" ? Math.trunc(key < 0 ? key + array.length : key) : 0;
  if (at < 0) throw new JqError("Out of bounds negative array index");
  checkCount(at);
  const [start, end] = key instanceof Map ? boundsOf(key, array.length) : [at, at + 1];
  const items = inner === undefined ? [] : key instanceof Map ? inner : [inner];
  if (!Array.isArray(items)) throw new JqError("A slice of an array can only be assigned another array");
  if (copies.has(array) && typeof key === "number" && at < array.length) {
    work.spend(inner === undefined ? (array.length - at) >> 5 : 0);
    array.splice(at, 1, ...items);
    return array;
  }
  const gap: Json[] = inner === undefined ? [] : new Array(Math.max(0, at - array.length)).fill(null);
  const copy = charged(array.slice(0, start).concat(gap, items, array.slice(end)), work);
  copies.add(copy);
  return copy;
}

/** The last ones go first, so that the others keep their places. */
export function* without(value: Json, paths: Json[][], work: Work): Paced<Json> {
  const settled = paths.map((path) =>
    !path.some((key) => typeof key === "number" && key < 0)
      ? path
      : path.map((key, depth) => {
          const owner = typeof key === "number" && key < 0 ? valueAt(value, path.slice(0, depth), work) : null;
          return Array.isArray(owner) ? owner.length + Number(key) : key;
        }),
  );
  const copies = new Set<Json>();
  let rest = value;
  let last: Json = null;
  for (const path of yield* sorted(settled, (a, b) => compareJson(b, a, work), work, 1)) {
    if (work.takes(10)) yield;
    if (compareJson(path, last, work)) rest = withValue(rest, path, undefined, work, copies);
    last = path;
  }
  return rest;
}

import type { AnyNode, Program } from "acorn";
import { fullAncestor } from "acorn-walk";
import { GUEST_GLOBALS, INTL_METHODS } from "../protocol/guest.ts";
import { globalPaths, isGlobalIn, nameOf } from "./global-paths.ts";
import { cachedScan, type Use } from "./scan.ts";

const words = (text: string) => text.split(/\s+/);

/** What this build of QuickJS has of the language. */
const LANGUAGE =
  words(`AggregateError Array ArrayBuffer BigInt BigInt64Array BigUint64Array Boolean DataView Date Error EvalError
  FinalizationRegistry Float16Array Float32Array Float64Array Function Infinity Int16Array Int32Array Int8Array
  InternalError Iterator JSON Map Math NaN Number Object Promise Proxy RangeError ReferenceError Reflect RegExp Set
  SharedArrayBuffer String Symbol SyntaxError TypeError URIError Uint16Array Uint32Array Uint8Array Uint8ClampedArray
  WeakMap WeakRef WeakSet decodeURI decodeURIComponent encodeURI encodeURIComponent escape eval globalThis isFinite isNaN
  parseFloat parseInt undefined unescape`);

export const SERVER_GLOBALS: readonly string[] = [...LANGUAGE, ...GUEST_GLOBALS];

const { Date: _date, String: _string, Intl: INTL_FUNCTIONS, ...FORMATTERS } = INTL_METHODS;

/** The globals that have fewer members on the server than in a browser, and the members that they have. */
export const SERVER_MEMBERS: ReadonlyMap<string, string[]> = new Map([
  ["Intl", [...Object.keys(FORMATTERS), ...INTL_FUNCTIONS]],
  ["crypto", words("getRandomValues randomUUID subtle")],
  ["crypto.subtle", words("decrypt deriveBits deriveKey digest encrypt exportKey generateKey importKey sign verify")],
  ["performance", words("now timeOrigin")],
]);

/** A module that asks `typeof window`, or sets `globalThis.cache`, knows that the name may be missing. */
function expects(node: AnyNode, parent: AnyNode | undefined): boolean {
  if (parent?.type === "AssignmentExpression") return parent.left === node;
  return parent?.type === "UnaryExpression" && parent.operator === "typeof";
}

function findMissing(program: Program): Use[] {
  const [isGlobal, pathOf] = [isGlobalIn(program), globalPaths(program)];
  function missingAt(node: AnyNode): string | undefined {
    if (node.type === "Identifier")
      return isGlobal(node) && ![...SERVER_GLOBALS, "arguments"].includes(node.name) ? node.name : undefined;
    if (node.type !== "MemberExpression") return undefined;
    const [owner = "", member] = [pathOf(node.object), nameOf(node)];
    return member && SERVER_MEMBERS.get(owner)?.includes(member) === false ? `${owner}.${member}` : undefined;
  }
  const uses: { node: AnyNode; name: string }[] = [];
  const expected = new Set<string | undefined>();
  fullAncestor(program, (node, _, ancestors, type) => {
    if (type === "VariablePattern") return;
    const name = missingAt(node);
    if (expects(node, ancestors.at(-2))) expected.add(name ?? pathOf(node));
    else if (name) uses.push({ node, name });
  });
  const asksForBrowser = expected.has("window") || expected.has("document");
  return uses
    .filter(({ name }) => !asksForBrowser && !expected.has(name))
    .map(({ node, name }) => ({ node, message: `The server has no ${name}. /docs/globals.md lists what it has` }));
}

/** Each use of a global that the server lacks. The type checker has a browser's globals, since JSX's types need them. */
export const scanForMissingGlobals = cachedScan(findMissing);

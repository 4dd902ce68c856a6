import type { AnyNode, Program } from "acorn";
import { fullAncestor } from "acorn-walk";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import type { FRAME_LACKS } from "../protocol/frame-lacks.ts";
import { globalPaths, nameOf, stringOf } from "./global-paths.ts";
import { cachedScan, inEachFile, type Use } from "./scan.ts";
import type { Transformed } from "./transform.ts";

type Lacks = typeof FRAME_LACKS;

const KEEP = "keep data in localStorage or a table";
const TELL = "show the message in the page";
const SHARE = "share state through a table and a live query";
const IDENTIFY = "know the visitor by ctx.auth, and keep their values in localStorage or a table";

/** What to do instead of each thing that a frame lacks. */
const WAYS_ROUND: Record<
  Lacks["window"][number] | `navigator.${Lacks["navigator"][number]}` | "document.cookie",
  string
> = {
  indexedDB: KEEP,
  caches: KEEP,
  "navigator.storage": KEEP,
  "document.cookie": IDENTIFY,
  cookieStore: IDENTIFY,
  Notification: TELL,
  PushManager: TELL,
  SharedWorker: SHARE,
  showOpenFilePicker: 'use <input type="file">',
  showDirectoryPicker: 'use <input type="file" multiple>',
  showSaveFilePicker: "use <a download> with URL.createObjectURL",
  "navigator.serviceWorker": "leave out working offline",
  "navigator.mediaDevices": 'take a photo or a recording with <input type="file" capture>',
  "navigator.locks": "do the work in a mutation, since those run one at a time",
  "navigator.credentials": "use <SignInWithGoogle /> and ctx.auth",
};

const inFrame = (problem: string, wayRound: string) =>
  `This app is shown in a frame, where ${problem}: ${wayRound}. With APPS_DOMAIN set on the builder, it works as written`;

const ENDPOINT_COOKIES = inFrame("endpoints neither get nor set cookies", IDENTIFY);
const HOSTNAME = inFrame(
  "a hostname alone does not lead to it",
  "build the address from origin, or with new URL(path, base)",
);

/** Most files have none of these words, and are not parsed. */
const MENTIONS = new RegExp(
  `\\b(?:${Object.keys(WAYS_ROUND)
    .map((path) => path.split(".").at(-1))
    .join("|")}|hostname)\\b`,
  "i",
);

const isWord = (text: string | undefined, word: string) => text?.toLowerCase() === word;

/** A response's `set-cookie` may be read, and a request's `cookie` written, since those are for other sites. */
function usesEndpointCookies(node: AnyNode): boolean {
  if (node.type === "Property") return isWord(nameOf(node), "set-cookie");
  if (node.type === "AssignmentExpression") return isWord(nameOf(node.left), "set-cookie");
  if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return false;
  const [method, header] = [nameOf(node.callee), stringOf(node.arguments[0])];
  if (method === "set" || method === "append") return isWord(header, "set-cookie");
  return (method === "get" || method === "has") && nameOf(node.callee.object) === "headers" && isWord(header, "cookie");
}

/** The text that a template or a sum puts straight before and after a node. */
function textAround(node: AnyNode, parent: AnyNode | undefined, grandparent: AnyNode | undefined): [string?, string?] {
  if (parent?.type === "TemplateLiteral") {
    const at = (parent.expressions as AnyNode[]).indexOf(node);
    return [parent.quasis[at]?.value.raw, parent.quasis[at + 1]?.value.raw];
  }
  if (parent?.type !== "BinaryExpression" || parent.operator !== "+") return [];
  if (parent.left === node) return [undefined, stringOf(parent.right)];
  const next = grandparent?.type === "BinaryExpression" && grandparent.operator === "+" ? grandparent.right : undefined;
  return [stringOf(parent.left.type === "BinaryExpression" ? parent.left.right : parent.left), stringOf(next)];
}

function findUses(program: Program, side: "client" | "server"): Use[] {
  const pathOf = globalPaths(program);
  function messageAt(node: AnyNode, parent?: AnyNode, grandparent?: AnyNode): string | undefined {
    if (side === "server" && usesEndpointCookies(node)) return ENDPOINT_COOKIES;
    const path = node.type === "Identifier" || node.type === "MemberExpression" ? pathOf(node) : undefined;
    if (path === "location.hostname") {
      const [before = "", after = ""] = textAround(node, parent, grandparent);
      return before.endsWith("//") || after.startsWith("/") ? HOSTNAME : undefined;
    }
    const isTest = parent?.type === "UnaryExpression" && (parent.operator === "typeof" || parent.operator === "!");
    if (side === "server" || isTest || !path || !Object.hasOwn(WAYS_ROUND, path)) return undefined;
    return inFrame(`${path} does not work`, WAYS_ROUND[path as keyof typeof WAYS_ROUND]);
  }
  const uses: Use[] = [];
  fullAncestor(program, (node, _, ancestors, type) => {
    const message = type === "VariablePattern" ? undefined : messageAt(node, ancestors.at(-2), ancestors.at(-3));
    if (message) uses.push({ node, message });
  });
  return uses;
}

const scans = {
  client: cachedScan((program) => findUses(program, "client"), MENTIONS),
  server: cachedScan((program) => findUses(program, "server"), MENTIONS),
};

/** Warns of each use of what cannot work in a frame. None is an error, since the rest of such an app works. */
export const scanForFrame = (compiled: Map<string, Transformed>, side: "client" | "server"): Promise<Diagnostic[]> =>
  inEachFile(compiled, async (file) =>
    (await scans[side](file)).map((found) => ({ ...found, severity: "warning", code: "frame" })),
  );

// What each of a project's tests asserts, read from its code.
import type { AnyNode, CallExpression } from "acorn";
import { full, fullAncestor } from "acorn-walk";
import { nameOf, stringOf } from "../../compiler/global-paths.ts";
import { isTestFile } from "../../compiler/layout.ts";
import { parseCompiled } from "../../compiler/scan.ts";
import { readText, SourceError } from "../../compiler/text.ts";
import { transformFile } from "../../compiler/transform.ts";
import { clip } from "../../lib/words.ts";
import type { SourceTree } from "../../protocol/capsule.ts";

const MAX_CODE_CHARACTERS = 200;

export interface Assertion {
  /** The code in `expect()`. */
  subject: string;
  /** What follows, such as `rejects.toThrow`. */
  matcher: string;
  expected: string;
}

export interface TestOutline {
  file: string;
  title: string;
  isSkipped: boolean;
  /** Those that can fail it. */
  assertions: Assertion[];
  /** Its strings, which name the handlers and the labels that it uses. */
  strings: string[];
}

/** `it.skip.each(cases)` gives `it`, `skip`, `each`, and the innermost call on the way. */
function chainOf(node: AnyNode): { names: string[]; firstCall?: CallExpression } {
  if (node.type === "CallExpression") return { firstCall: node, ...chainOf(node.callee) };
  if (node.type !== "MemberExpression") return { names: [nameOf(node) ?? ""] };
  const inner = chainOf(node.object);
  return { ...inner, names: [...inner.names, nameOf(node) ?? ""] };
}

const namesOf = (node: AnyNode) => (node.type === "CallExpression" ? chainOf(node.callee).names : []);
const declares = (node: AnyNode) => /^x?(?:it|test|describe)$/.test(namesOf(node)[0] ?? "");
const hasMode = (node: AnyNode, mode: RegExp) => declares(node) && namesOf(node).some((name) => mode.test(name));

/** Whether a failure at the end of this path is caught and dropped, or never reached. */
const isMuffled = (path: AnyNode[]) =>
  path.some((node, depth) => {
    const child = path[depth + 1];
    if (node.type === "TryStatement")
      return child === node.block && node.handler?.body.body.every(({ type }) => type !== "ThrowStatement");
    if (node.type === "IfStatement")
      return node.test.type === "Literal" && !node.test.value && child === node.consequent;
    if (node.type !== "BlockStatement") return false;
    return node.body.some(({ type, end }) => type === "ReturnStatement" && end <= (child?.start ?? 0));
  });

function outlineFile(file: string, code: string, program: AnyNode): TestOutline[] {
  const textOf = (nodes: AnyNode[]) => {
    const text = nodes.map(({ start, end }) => code.slice(start, end)).join();
    return clip(text.replace(/\s+|,(?=\s*[)\]}])/g, "").replace(/['`]/g, '"'), MAX_CODE_CHARACTERS);
  };
  const helpers = new Map<string, AnyNode>();
  let hasOnly = false;
  full(program, (node) => {
    hasOnly ||= hasMode(node, /^only$/);
    if (node.type === "FunctionDeclaration" && node.id) helpers.set(node.id.name, node);
    if (node.type === "VariableDeclarator" && node.init?.type.includes("Function"))
      helpers.set(nameOf(node.id) ?? "", node.init);
  });

  function assertionsIn(body: AnyNode, entered = new Set<AnyNode>()): Assertion[] {
    const assertions: Assertion[] = [];
    fullAncestor(body, (node, _, path) => {
      if (node.type !== "CallExpression" || isMuffled(path)) return;
      const { names, firstCall } = chainOf(node.callee);
      const helper = names.length === 1 ? helpers.get(names[0] ?? "") : undefined;
      if (helper && !entered.has(helper)) assertions.push(...assertionsIn(helper, entered.add(helper)));
      if (names[0] !== "expect" || !firstCall || !names.at(-1)?.startsWith("to")) return;
      const subject = textOf(firstCall.arguments.slice(0, 1));
      assertions.push({ subject, matcher: names.slice(1).join("."), expected: textOf(node.arguments) });
    });
    return assertions;
  }

  const tests: TestOutline[] = [];
  fullAncestor(program, (node, _, path) => {
    const parent = path.at(-2);
    const isCallee = parent?.type === "CallExpression" && parent.callee === node;
    if (node.type !== "CallExpression" || isCallee || !declares(node) || namesOf(node)[0]?.endsWith("describe")) return;
    const strings = new Set<string>();
    for (const body of node.arguments.slice(1)) full(body, (inner) => strings.add(clip(stringOf(inner) ?? "", 80)));
    const isLeftOut = hasOnly && !path.some((outer) => hasMode(outer, /^only$/));
    tests.push({
      file,
      title: clip(stringOf(node.arguments[0]) ?? textOf(node.arguments.slice(0, 1)), MAX_CODE_CHARACTERS),
      isSkipped: isLeftOut || path.some((outer) => hasMode(outer, /^(?:skip|todo|x\w+)$/)),
      assertions: assertionsIn(node),
      strings: [...strings].filter(({ length }) => length > 2).slice(0, 40),
    });
  });
  return tests;
}

/** `unreadable` has the files that do not parse, of whose tests nothing is known. */
export async function outlineTests(source: SourceTree): Promise<{ tests: TestOutline[]; unreadable: string[] }> {
  const outline = { tests: [] as TestOutline[], unreadable: [] as string[] };
  for (const [path, { hash }] of source.files) {
    if (!isTestFile(path)) continue;
    try {
      const file = await transformFile(path, hash, await readText(source, path));
      const program = parseCompiled(file)?.program;
      if (program) outline.tests.push(...outlineFile(path, file.code, program));
      else outline.unreadable.push(path);
    } catch (error) {
      if (!(error instanceof SourceError || error instanceof RangeError)) throw error;
      outline.unreadable.push(path);
    }
  }
  return outline;
}

// TypeScript as the Worker runs it: an ES module without the editor's half, which counts its work and what it keeps, and
// can check a file in steps. src/compiler/typescript-additions.d.ts declares what is added. A diff would touch thousands of
// places, so this edits by the syntax tree, and fails where a name that it looks for has gone.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { type AnyNode, type FunctionDeclaration, parse } from "acorn";
import { fullAncestor } from "acorn-walk";
import type { BuildStep } from "./step.ts";

export const TYPESCRIPT_FILE = "typescript-isolate/lib/typescript.js";
export const METERED_TYPESCRIPT = "dist/typescript/typescript.js";

/** The services give nodes and types their methods, and have `transpileModule`. */
const KEPT_SECTIONS = /^\/\/ src\/(?:compiler\/|services\/(?:types|utilities|transpile|services)\.ts)/;

/** A unit of work is a call of one of the checker's functions, or a turn of a loop. */
const COUNTERS = `
var meter, workLeft = 0, workGiven = 0, bytesMade = 0, nodesSeen = 0;
function report() {
  const work = workGiven - workLeft, bytes = bytesMade, nodes = nodesSeen;
  workLeft = workGiven = 10000;
  bytesMade = nodesSeen = 0;
  meter?.(work, bytes, nodes);
}
function countKey(key) {
  const length = typeof key === "string" ? key.length : 0;
  bytesMade += 32 + length;
  workLeft -= length >> 3;
  return key;
}
function countNode(node) {
  if (!(node.flags & NodeFlags.Ambient)) nodesSeen++;
}
function countList(list) {
  if (list) bytesMade += 4 * list.length;
  return list;
}
// A string that was joined takes its memory only when it is first read, so a long one is reported before that.
function countText(text) {
  if (typeof text !== "string" || text.length < 65536) return;
  bytesMade += 2 * text.length;
  try { report(); } finally { bytesMade -= 2 * text.length; }
}
export function withMeter(onReport, work) {
  report();
  meter = onReport;
  try {
    const result = work();
    report();
    return result;
  } finally {
    meter = undefined;
  }
}
`;

const COUNT = "workLeft--;";
const COUNT_AND_REPORT = "if (--workLeft < 0) report();";

/** What to run as each of these starts. The bytes include what usually hangs on the new object, in workerd's heap. */
const ON_ENTRY: Record<string, string> = {
  "createTypeChecker.createType": "bytesMade += 110;",
  "createTypeChecker.createOriginType": "bytesMade += 60;",
  "createTypeChecker.createSymbol": "bytesMade += 110;",
  "createTypeChecker.createSignature": "bytesMade += 110;",
  "createTypeChecker.createTupleTargetType": "bytesMade += 20 * elementFlags.length;",
  "createTypeChecker.getStringLiteralType": "countText(value);",
  "createTypeChecker.getEnumLiteralType": "countText(value);",
  "createTypeChecker.addSpans": "countText(text);",
  "createTypeChecker.createDeferredTypeReference": "bytesMade += 100;",
  "createTypeChecker.instantiateAnonymousType": "bytesMade += 100;",
  // The nodes that print a type are soon freed, so they count as work, dearly enough to bound them.
  "createTypeChecker.typeToTypeNodeHelper": "workLeft -= 200;",
  "createTypeChecker.deepCloneOrReuseNode": "workLeft -= 200;",
  // A sorted list moves its members to make room.
  "createTypeChecker.addTypeToUnion": "workLeft -= typeSet.length >> 10;",
  NodeLinks: "bytesMade += 50;",
  createFileDiagnostic: "bytesMade += 250;",
  chainDiagnosticMessages: "bytesMade += 250;",
  nextTokenWithoutCheck: COUNT_AND_REPORT,
};

/** Lists that a type keeps. */
const KEPT_LISTS = ["types", "resolvedTypeArguments", "properties", "resolvedProperties"];
/** Emptied after each instantiation. */
const PASSING_MAP = "mapperCache";

function replaced(text: string, old: string, replacement: string): string {
  const parts = text.split(old);
  if (parts.length !== 2) throw new Error(`TypeScript has ${parts.length - 1} places with: ${old}`);
  return parts.join(replacement);
}

/** The checker's way from a file to the statements in its functions. Each gets a copy that is a generator. */
const STEPPED = [
  "checkSourceFileWorker",
  "checkDeferredNodes",
  "checkDeferredNode",
  "checkSourceElement",
  "checkSourceElementWorker",
  "checkFunctionDeclaration",
  "checkFunctionOrMethodDeclaration",
  "checkFunctionExpressionOrObjectLiteralMethodDeferred",
  "checkClassDeclaration",
  "checkMethodDeclaration",
  "checkBlock",
];

const CHECK_IN_STEPS = `
  function* checkInSteps(file) {
    ensurePendingDiagnosticWorkComplete();
    const addLazily = addLazyDiagnostic;
    addLazyDiagnostic = (add) => add();
    yield* checkSourceFileWorkerInSteps(file);
    addLazyDiagnostic = addLazily;
    reportedUnreachableNodes = void 0;
  }
  function* eachInSteps(nodes, check) {
    for (const node of nodes) if (yield node) yield* check(node);
  }
`;

function inSteps(name: string, source: string): string {
  let text = source;
  // In steps, what is lazy runs at once.
  if (name === "checkFunctionDeclaration") {
    text = replaced(text, "addLazyDiagnostic(checkFunctionDeclarationDiagnostics);", "");
    text = replaced(text, "function checkFunctionDeclarationDiagnostics() ", "");
  }
  // This call is in a callback, which cannot yield.
  if (name === "checkSourceElementWorker")
    text = replaced(text, "checkSourceElement(tag)", "(0, checkSourceElement)(tag)");
  return text
    .replace(new RegExp(`(?<!function )\\b(${STEPPED.join("|")})\\(`, "g"), "yield* $1InSteps(")
    .replace(
      /forEach\((node\.(?:statements|members)), checkSourceElement\)/g,
      "yield* eachInSteps($1, checkSourceElementInSteps)",
    )
    .replace(/(links\.deferredNodes)\.forEach\(checkDeferredNode\)/, "yield* eachInSteps($1, checkDeferredNodeInSteps)")
    .replace(`function ${name}(`, `function* ${name}InSteps(`);
}

/** V8 may hold a checker's scope for as long as it optimises one of its functions, so a dropped checker lets go of its state. */
function forgetting({ body }: FunctionDeclaration): string {
  const names = body.body
    .flatMap((statement) =>
      statement.type === "VariableDeclaration" && statement.kind === "var" ? statement.declarations : [],
    )
    .flatMap(({ id }) => (id.type === "Identifier" && id.name !== "currentNode" ? id.name : []));
  return `function forget() { ${names.join(" = ")} = void 0; }`;
}

function withCounters(code: string): { code: string; declared: Set<string> } {
  const program = parse(code, { ecmaVersion: "latest", sourceType: "module" });
  const insertions: [number, string][] = [];
  const unseen = new Set([...Object.keys(ON_ENTRY), ...STEPPED.map((name) => `createTypeChecker.${name}`)]);
  const wrap = ({ start, end }: AnyNode, before: string, after: string) =>
    insertions.push([start, before], [end, after]);
  const nameOf = (node: AnyNode) => (node.type === "Identifier" ? node.name : "");

  function onFunction(declaration: FunctionDeclaration, isInChecker: boolean): void {
    const { id, body, start, end } = declaration;
    const name = isInChecker ? `createTypeChecker.${id.name}` : id.name;
    unseen.delete(name);
    if (name === "createTypeChecker") insertions.push([end - 1, forgetting(declaration)]);
    insertions.push([
      body.start + 1,
      (Object.hasOwn(ON_ENTRY, name) ? ON_ENTRY[name] : "") + (isInChecker ? COUNT_AND_REPORT : ""),
    ]);
    if (isInChecker && STEPPED.includes(id.name)) insertions.push([end, inSteps(id.name, code.slice(start, end))]);
  }

  fullAncestor(program, (node, _, [, top]) => {
    const outermost = top?.type === "FunctionDeclaration" && top !== node ? top.id?.name : undefined;
    const isInChecker = outermost === "createTypeChecker";
    if (node.type === "FunctionDeclaration" && node.id) onFunction(node as FunctionDeclaration, isInChecker);
    // Outside the checker nothing is reported, since what a report throws could leave shared state half changed.
    if (/^(?:For|While|DoWhile)/.test(node.type) && "body" in node && outermost !== "createScanner")
      wrap(node.body as AnyNode, `{${isInChecker ? COUNT_AND_REPORT : COUNT}`, "}");
    if (!isInChecker) return;
    if (node.type === "CallExpression" && node.callee.type === "MemberExpression" && node.arguments[0]) {
      const { object, property } = node.callee;
      if (nameOf(property) === "set" && nameOf(object) !== PASSING_MAP) wrap(node.arguments[0], "countKey(", ")");
    }
    if (node.type === "AssignmentExpression" && node.left.type === "MemberExpression")
      if (KEPT_LISTS.includes(nameOf(node.left.property))) wrap(node.right, "countList(", ")");
  });
  if (unseen.size > 0) throw new Error(`TypeScript no longer has ${[...unseen].join(", ")}`);

  insertions.sort(([a], [b]) => a - b);
  const parts = insertions.map(([at, text], index) => text + code.slice(at, insertions[index + 1]?.[0]));
  const declared = program.body.flatMap((statement) => {
    if (statement.type === "FunctionDeclaration") return statement.id.name;
    return statement.type === "VariableDeclaration" ? statement.declarations.map(({ id }) => nameOf(id)) : [];
  });
  return { code: code.slice(0, insertions[0]?.[0]) + parts.join(""), declared: new Set(declared) };
}

function metered(original: string): string {
  const [head = "", table = "", ...sections] = original.split(/^(?=\/\/ src\/)/m);
  const helpers = replaced(head, "var ts = {}; ((module) => {", "");
  let kept = helpers + sections.filter((section) => KEPT_SECTIONS.test(section)).join("");
  kept = replaced(
    kept,
    "\n  const checker = {\n",
    `${CHECK_IN_STEPS}  const checker = { checkInSteps, forget, getCurrentNode: () => currentNode,\n`,
  );
  kept = replaced(
    kept,
    "\n  const program = {\n",
    "\n  const program = { dropTypeChecker() { typeChecker?.forget(); typeChecker = void 0; },\n",
  );
  kept = replaced(
    kept,
    'text += getTemplateStringForType(t) || "";',
    'countText(text += getTemplateStringForType(t) || "");',
  );
  kept = replaced(
    kept,
    "(nodeLinks[nodeId] = new NodeLinks())",
    "(countNode(node), nodeLinks[nodeId] = new NodeLinks())",
  );
  // For the editor, each JSX element gets a printed signature, which is a quarter of the work of checking a component.
  kept = replaced(
    kept,
    "typeSymbol && nodeBuilder.symbolToEntityName(typeSymbol,",
    "false && nodeBuilder.symbolToEntityName(typeSymbol,",
  );
  kept = replaced(kept, "nodeBuilder.typeToTypeNode(result, node)", "void 0");
  const { code, declared } = withCounters(kept);
  const exported = [...table.matchAll(/^ {2}(\w+): \(\) => (\w+)/gm)].filter(([, , local = ""]) => declared.has(local));
  return `${COUNTERS}${code}\nexport { ${exported.map(([, name, local]) => `${local} as ${name}`).join(", ")} };\n`;
}

export const typescript: BuildStep = {
  name: "typescript",
  inputs: ["scripts/build/typescript.ts"],
  outputs: [METERED_TYPESCRIPT],
  async run() {
    mkdirSync(dirname(METERED_TYPESCRIPT), { recursive: true });
    writeFileSync(METERED_TYPESCRIPT, metered(readFileSync(`node_modules/${TYPESCRIPT_FILE}`, "utf8")));
  },
};

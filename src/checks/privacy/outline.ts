// What a server's source says of each handler. It guides the trials: a fault is always something that happened.
import * as ts from "typescript-isolate";
import { reading } from "../../compiler/meter.ts";
import { overWholeFile } from "../../compiler/whole-file.ts";
import { Pace } from "../../lib/pace.ts";
import { clip } from "../../lib/words.ts";
import type { Manifest } from "../../protocol/manifest.ts";
import { takesPrice } from "./prices.ts";
import { withSchemas } from "./schemas.ts";
import { type Declarations, descendants, nameOf, parametersOf, type Shape } from "./shapes.ts";

const MAX_REASON_CHARACTERS = 300;
const NODES_PER_MS = 500;
const GROUPS = { query: "queries", mutation: "mutations", action: "actions", endpoint: "endpoints" } as const;

export type HandlerKind = keyof typeof GROUPS;

/** A handler, with all the functions and constants that it reaches. */
export interface Handler {
  kind: HandlerKind;
  name: string;
  /** Its file and line, if it was found. */
  place?: string;
  /** What its `// public:` comment says. */
  reason?: string;
  parameters: Shape[];
  /** The names that it reads from a request's URL. */
  searchNames: string[];
  /** It calls `ctx.transaction` or adds a job, which is how an action writes. */
  transacts: boolean;
  /** It calls `email.send`, or a job that it adds does. */
  sendsMail: boolean;
  /** It calls a table's `search`. */
  searches: boolean;
  /** The tables that it names, or a job that it adds does. */
  tables: string[];
  inserts: string[];
  /** Its short strings, among which are the values that it accepts. */
  literals: string[];
  /** Each field or variable that it compares with a string, and the string. */
  compared: [string, string][];
  /** Each list that it looks for a string in, and the string. */
  members: [string, string][];
  /** It calls something like `requireAdmin`, or looks up who is one. */
  checksRole: boolean;
  /** It may read `ctx.auth.email`. */
  readsAddress: boolean;
  /** Its strings that are an email address, or the end of one from the `@` on. */
  addresses: string[];
  /** It reads `ctx.env` or holds an email address, as does a check for a password or for one person. */
  knowsSomeone: boolean;
  /** It starts a checkout whose price is one of its arguments. */
  takesPrice?: boolean;
}

function parse(path: string, text: string): ts.SourceFile | undefined {
  try {
    return reading(text, () => ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true));
  } catch (error) {
    // `lint` says that the file is nested too deeply.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function declarationsIn(files: ts.SourceFile[]): Declarations {
  const declared = files.flatMap(({ statements }) =>
    statements.flatMap((statement): ts.Node[] => {
      if (ts.isVariableStatement(statement)) return [...statement.declarationList.declarations];
      const bindings = ts.isImportDeclaration(statement) ? statement.importClause?.namedBindings : undefined;
      const renamed = bindings && ts.isNamedImports(bindings) && bindings.elements.filter((one) => one.propertyName);
      return renamed || [statement];
    }),
  );
  const byName = Map.groupBy(declared, nameOf);
  return function find(name, from) {
    const all = byName.get(name) ?? [];
    const own = all.filter((node) => node.getSourceFile() === from.getSourceFile());
    const found = (own.length > 0 ? own : all)[0];
    if (!found || !ts.isImportSpecifier(found)) return found;
    return byName.get(found.propertyName?.text)?.find((node) => !ts.isImportSpecifier(node));
  };
}

const initializerOf = (node: ts.Node) =>
  ts.isPropertyAssignment(node) || ts.isVariableDeclaration(node) ? node.initializer : undefined;

/** Where a handler gets its name: in its group, or failing that wherever `query(...)` or its like is given that name. */
function findNaming(named: ts.Node[], kind: HandlerKind | "job"): ts.Node | undefined {
  const isInGroup = ({ parent }: ts.Node) =>
    ts.isObjectLiteralExpression(parent) && nameOf(parent.parent) === (kind === "job" ? "jobs" : GROUPS[kind]);
  const callsKind = (node: ts.Node) => {
    const value = initializerOf(node);
    return value && ts.isCallExpression(value) && nameOf(value.expression)?.toLowerCase().endsWith(kind);
  };
  return named.find(isInGroup) ?? named.find(callsKind);
}

/** The nodes that lead from a handler's name to its function, through constants and wrappers. */
function chainFrom(start: ts.Node, declarations: Declarations): ts.Node[] {
  const chain = new Set([start]);
  for (const node of chain) {
    if (ts.isFunctionLike(node)) break;
    const isReference =
      ts.isIdentifier(node) || ts.isShorthandPropertyAssignment(node) || ts.isPropertyAccessExpression(node);
    const next = isReference
      ? declarations(nameOf(node) ?? "", node)
      : ts.isCallExpression(node)
        ? node.arguments.at(-1)
        : initializerOf(node);
    if (next) chain.add(next);
  }
  return [...chain];
}

/** A comment above the handler, in it, or at the end of its last line. */
function reasonIn(node: ts.Node): string | undefined {
  const whole = ts.isVariableDeclaration(node) ? node.parent.parent : node;
  const { text } = whole.getSourceFile();
  const after = (position: number) => ts.getTrailingCommentRanges(text, position) ?? [];
  const isFirst = text[whole.pos - 1] === "{";
  const comments = [
    ...(ts.getLeadingCommentRanges(text, whole.pos) ?? []),
    ...after(whole.pos).filter(({ hasTrailingNewLine }) => isFirst || !hasTrailingNewLine),
    ...descendants(whole)
      .filter(({ pos }) => pos > whole.pos)
      .flatMap(({ pos }) => [...after(pos), ...(ts.getLeadingCommentRanges(text, pos) ?? [])]),
    ...after(whole.end + Number(text[whole.end] === ",")).filter(({ hasTrailingNewLine }) => hasTrailingNewLine),
  ];
  const said = comments.map(({ pos, end }) => text.slice(pos, end).replace(/\*\/$/, ""));
  const reasons = said.map((comment) => /^[ \t/*]*public:(.*)/im.exec(comment)?.[1]?.trim() ?? "");
  const reason = reasons.find((words) => /\p{L}/u.test(words) && !/^<.*>$/.test(words));
  return reason && clip(reason, MAX_REASON_CHARACTERS);
}

/** `jobs` has where each job gets its name, by which a handler adds it. */
function reachedFrom(start: ts.Node, declarations: Declarations, jobs?: Map<string, ts.Node>): ts.Node[] {
  const roots = new Set([start]);
  const reached: ts.Node[][] = [];
  for (const root of roots) {
    const nodes = descendants(root);
    reached.push(nodes);
    for (const { text } of nodes.filter(ts.isStringLiteralLike)) {
      const job = jobs?.get(text);
      if (job) roots.add(job);
    }
    for (const node of nodes.filter(ts.isIdentifier)) {
      const isKey = ts.isPropertyAssignment(node.parent) && node.parent.name === node;
      const isTable = ts.isPropertyAccessExpression(node.parent) && nameOf(node.parent.expression) === "db";
      const declaration = isKey || isTable ? undefined : declarations(node.text, node);
      if (declaration) roots.add(declaration);
    }
  }
  return reached.flat();
}

/** The `state` of `search(name, words, { state: "open" })`. */
function fixedFieldAt(node: ts.Node): ts.Node | undefined {
  if (!ts.isPropertyAssignment(node)) return undefined;
  const call = node.parent.parent;
  return ts.isCallExpression(call) && nameOf(call.expression) === "search" ? node.name : undefined;
}

function comparisonAt(literal: ts.StringLiteralLike): [string, string][] {
  const { parent, text } = literal;
  const isEq = ts.isCallExpression(parent) && nameOf(parent.expression) === "eq";
  const other = ts.isBinaryExpression(parent) ? parent.left : isEq ? parent.arguments[0] : fixedFieldAt(parent);
  const name = other && other !== literal ? nameOf(other) : undefined;
  return name && text ? [[name, text]] : [];
}

async function describe(
  naming: ts.Node,
  declarations: Declarations,
  tables: string[],
  jobs: Map<string, ts.Node>,
): Promise<Omit<Handler, "kind" | "name">> {
  const chain = chainFrom(naming, declarations);
  const own = reachedFrom(naming, declarations);
  const reached = jobs.size > 0 ? reachedFrom(naming, declarations, jobs) : own;
  await new Pace().spend(reached.length / NODES_PER_MS);
  const calls = reached.filter(ts.isCallExpression);
  const receiversOf = (method: string) =>
    calls.flatMap((call) => {
      const { expression } = call;
      const isCalled = ts.isPropertyAccessExpression(expression) && expression.name.text === method;
      return isCalled ? [{ call, receiver: nameOf(expression.expression) ?? "" }] : [];
    });
  const strings = reached.filter(ts.isStringLiteralLike);
  const names = new Set(reached.filter((node) => node.parent !== naming).map(nameOf));
  const picksTable = reached.some((node) => ts.isElementAccessExpression(node) && nameOf(node.expression) === "db");
  const file = naming.getSourceFile();
  const parameters = parametersOf(chain.find(ts.isFunctionLike), own, declarations);
  return {
    place: `${file.fileName}:${file.getLineAndCharacterOfPosition(naming.getStart()).line + 1}`,
    reason: chain.map(reasonIn).find(Boolean),
    parameters: withSchemas(parameters, chain, own, declarations),
    searchNames: receiversOf("get").flatMap(({ call, receiver }) =>
      /^(?:query|searchParams|params)$/.test(receiver)
        ? call.arguments.filter(ts.isStringLiteralLike).map(({ text }) => text)
        : [],
    ),
    tables: tables.filter((table) => picksTable || names.has(table)),
    inserts: ["insert", "insertMany"].flatMap(receiversOf).map(({ receiver }) => receiver),
    transacts: names.has("transaction") || receiversOf("add").some(({ receiver }) => receiver === "jobs"),
    sendsMail: receiversOf("send").some(({ receiver }) => receiver === "email"),
    searches: receiversOf("search").some(({ receiver }) => tables.includes(receiver)),
    members: receiversOf("includes").flatMap(({ call, receiver }) =>
      call.arguments.filter(ts.isStringLiteralLike).map(({ text }): [string, string] => [receiver, text]),
    ),
    literals: [...new Set(strings.map(({ text }) => text).filter((text) => /^(?=\S).{1,24}$/.test(text)))],
    compared: strings.flatMap(comparisonAt),
    checksRole:
      calls.some(({ expression }) => /admin|staff|role/i.test(nameOf(expression) ?? "")) ||
      (names.has("roles") && !tables.includes("roles")) ||
      names.has("admin") ||
      names.has("admins") ||
      names.has("isAdmin"),
    takesPrice: takesPrice(chain.find(ts.isFunctionLike)),
    readsAddress: names.has("auth") && names.has("email"),
    addresses: strings.map(({ text }) => text).filter((text) => /^[\w.+-]*@[\w-]+\.[\w.-]+$/.test(text)),
    // A job has a key for the service that it calls, and no caller to check.
    knowsSomeone:
      own.some((node) => node.parent !== naming && nameOf(node) === "env") ||
      strings.some(({ text }) => /^[\w.+-]+@[\w-]+\.[\w.]+$/.test(text)),
  };
}

/** `texts` has the server's scripts, by path. A handler that is not found in them is tried with blind guesses. */
export async function outlineHandlers(texts: Map<string, string>, manifest: Manifest): Promise<Handler[]> {
  const files: ts.SourceFile[] = [];
  for (const [path, text] of texts) {
    const file = await overWholeFile(text, () => parse(path, text));
    if (file) files.push(file);
  }
  const declarations = declarationsIn(files);
  const isNaming = (node: ts.Node) => ts.isObjectLiteralElementLike(node) || ts.isVariableDeclaration(node);
  const named = Map.groupBy(files.flatMap(descendants).filter(isNaming), nameOf);
  const tables = Object.keys(manifest.schema);
  const jobs = new Map<string, ts.Node>();
  for (const name of Object.keys(manifest.jobs ?? {})) {
    const naming = findNaming(named.get(name) ?? [], "job");
    if (naming) jobs.set(name, naming);
  }
  const handlers: Handler[] = [];
  for (const kind of Object.keys(GROUPS) as HandlerKind[]) {
    for (const [name, declared] of Object.entries(manifest[GROUPS[kind]])) {
      const naming = findNaming(named.get(name) ?? [], kind);
      const nothing = {
        searchNames: [],
        inserts: [],
        literals: [],
        compared: [],
        members: [],
        transacts: true,
        sendsMail: false,
        searches: false,
        checksRole: false,
        readsAddress: true,
        addresses: [],
        knowsSomeone: false,
      };
      const found = naming
        ? await describe(naming, declarations, tables, jobs)
        : { ...nothing, tables, parameters: [] };
      const unseen = Math.max(0, (declared.parameters ?? 0) - found.parameters.length);
      const blind = Array.from({ length: unseen }, (): Shape => ({ name: "id", type: "unknown" }));
      handlers.push({ kind, name, ...found, parameters: [...found.parameters, ...blind] });
    }
  }
  return handlers;
}

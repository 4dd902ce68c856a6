import type { AnyNode, Program } from "acorn";
import { fullAncestor } from "acorn-walk";
import { AI_CALL, AI_REFUSAL } from "../protocol/ai-calls.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { FETCH_REFUSAL } from "../protocol/profile.ts";
import { BARE_IMPORTS } from "../protocol/sdk.ts";
import { globalPaths, nameOf, stringOf } from "./global-paths.ts";
import type { GraphResult } from "./graph.ts";
import { type Place, parseCompiled, perFile } from "./scan.ts";

const WITHOUT_FETCH = ["query", "mutation", "endpoint", "migration", "channel"];

/** Stands where a function's name would, for every handler that may not fetch. */
const HANDLER = "";

/** A use of `fetch` or `ctx.ai`, or of a name that may be a function, in a handler or in a top-level function. */
interface Mention {
  within: string;
  /** Set for `fetch` and `ctx.ai`. */
  place?: Place;
  name: string;
  /** The specifier that `name` is imported from. */
  from?: string;
}

const isFunction = (node: AnyNode | null | undefined) => node?.type.includes("Function");

const asksAi = (node: AnyNode) =>
  node.type === "MemberExpression" &&
  nameOf(node) === "generate" &&
  node.object.type === "MemberExpression" &&
  nameOf(node.object) === "ai";

/** Whether an endpoint's route may say `action: true`. */
const mayBeAction = (route: AnyNode | undefined) =>
  route?.type !== "ObjectExpression" ||
  route.properties.some((property) => property.type === "SpreadElement" || nameOf(property) === "action");

function importsOf(program: Program): Map<string, { name: string; from: string }> {
  const declarations = program.body.filter((statement) => statement.type === "ImportDeclaration");
  return new Map(
    declarations.flatMap(({ specifiers, source }) =>
      specifiers.map((specifier) => {
        const name = specifier.type === "ImportSpecifier" ? nameOf(specifier.imported) : undefined;
        return [specifier.local.name, { name: name ?? "default", from: stringOf(source) ?? "" }] as const;
      }),
    ),
  );
}

function topLevelFunction(ancestors: AnyNode[]): string | undefined {
  const outer = ancestors.find(({ type }) => type === "FunctionDeclaration" || type === "VariableDeclarator");
  if (outer?.type === "FunctionDeclaration") return outer.id?.name;
  return outer?.type === "VariableDeclarator" && isFunction(outer.init) ? nameOf(outer.id) : undefined;
}

const mentionsIn = perFile((file): Mention[] => {
  const parsed = parseCompiled(file);
  if (!parsed) return [];
  const [imports, pathOf] = [importsOf(parsed.program), globalPaths(parsed.program)];
  function isHandler(node: AnyNode): boolean {
    if (node.type === "Property") return ["onGuestUpgrade", "onAccountDelete"].includes(nameOf(node) ?? "");
    if (node.type !== "CallExpression") return false;
    if (node.callee.type === "MemberExpression") return nameOf(node.callee) === "transaction";
    const callee = node.callee.type === "Identifier" && imports.get(node.callee.name);
    if (!callee || !BARE_IMPORTS.server.includes(callee.from)) return false;
    return WITHOUT_FETCH.includes(callee.name) && !(callee.name === "endpoint" && mayBeAction(node.arguments[0]));
  }
  const mentions = new Map<string, Mention>();
  fullAncestor(parsed.program, (node, _, ancestors, type) => {
    if (type === "VariablePattern" || (node.type !== "Identifier" && node.type !== "MemberExpression")) return;
    const within = ancestors.some(isHandler) ? HANDLER : topLevelFunction(ancestors);
    if (within === undefined) return;
    const outside = pathOf(node) === "fetch" ? "fetch" : asksAi(node) && AI_CALL;
    if (outside) mentions.set(`${node.start}`, { within, name: outside, place: parsed.placeOf(node) });
    else if (node.type === "Identifier")
      mentions.set(`${within} ${node.name}`, { within, name: node.name, ...imports.get(node.name) });
  });
  return [...mentions.values()];
});

/**
 * Each `fetch` and `ctx.ai` that the runtime would refuse. One in a handler is an error. One in a function that a handler uses is a
 * warning, since the handler may never get that far. Only named functions are followed.
 */
export async function scanForFetch(
  { compiled }: GraphResult,
  resolve: (importer: string, specifier: string) => string | undefined,
): Promise<Diagnostic[]> {
  if (![...compiled.values()].some(({ code }) => /\b(?:fetch|ai)\b/.test(code))) return [];
  const found: Diagnostic[] = [];
  const reached = new Map(compiled.keys().map((path) => [`${HANDLER} ${path}`, { path, name: HANDLER }]));
  const mentions = new Map<string, Map<string, Mention[]>>();
  for (const [path, file] of compiled)
    mentions.set(
      path,
      Map.groupBy(await mentionsIn(file), ({ within }) => within),
    );
  for (const { path, name } of reached.values()) {
    for (const { place, ...mention } of mentions.get(path)?.get(name) ?? []) {
      const next = { path: mention.from ? (resolve(path, mention.from) ?? "") : path, name: mention.name };
      const [code, does, refusal] =
        mention.name === AI_CALL ? ["ai", "uses ctx.ai", AI_REFUSAL] : ["fetch", "fetches", FETCH_REFUSAL];
      const via = `A query or a transaction uses ${name}, which ${does}. `;
      if (!place) reached.set(`${next.name} ${next.path}`, next);
      else if (name === HANDLER) found.push({ path, ...place, severity: "error", code, message: refusal });
      else found.push({ path, ...place, severity: "warning", code, message: via + refusal });
    }
  }
  return found;
}

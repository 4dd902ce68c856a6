// What a handler's parameters look like, from their types or, without those, from how it uses them.
import * as ts from "typescript-isolate";

const MAX_DEPTH = 6;
export const MAX_MEMBERS = 24;
/** A type that refers to itself has a power of its members. */
export const MAX_PARTS = 2000;

/** `name` is that of the parameter or the member. A schema may give a `format`, and bounds for a number or a text's length. */
export type Shape = { name: string; isOptional?: boolean; format?: string; min?: number; max?: number } & (
  | { type: "string" | "number" | "boolean" | "unknown" }
  | { type: "choice"; values: unknown[] }
  | { type: "list"; item: Shape }
  | { type: "object"; members: Shape[] }
);

/** Finds what a name means at the top level of the server's files. */
export type Declarations = (name: string, from: ts.Node) => ts.Node | undefined;

/** The last name of `a`, `a.b` or `"a"`, or the name that a node declares. */
export function nameOf(node: ts.Node): string | undefined {
  if (ts.isIdentifier(node) || ts.isStringLiteralLike(node)) return node.text;
  const name: ts.Node | undefined = Reflect.get(node, "name");
  return name && nameOf(name);
}

/** A node and the code in it, without types. */
export function descendants(root: ts.Node): ts.Node[] {
  const nodes = [root];
  for (const node of nodes) node.forEachChild((child) => void (ts.isTypeNode(child) || nodes.push(child)));
  return nodes;
}

const KEYWORDS = new Map<ts.SyntaxKind, "string" | "number" | "boolean">([
  [ts.SyntaxKind.StringKeyword, "string"],
  [ts.SyntaxKind.NumberKeyword, "number"],
  [ts.SyntaxKind.BooleanKeyword, "boolean"],
]);

function shapeOfType(
  name: string,
  node: ts.Node | undefined,
  declarations: Declarations,
  depth = 0,
  budget = { parts: MAX_PARTS },
): Shape {
  const unknown: Shape = { name, type: "unknown" };
  if (!node || depth > MAX_DEPTH || --budget.parts < 0) return unknown;
  const inner = (child: ts.Node | undefined, as = name) => shapeOfType(as, child, declarations, depth + 1, budget);
  const keyword = KEYWORDS.get(node.kind);
  if (keyword) return { name, type: keyword };
  if (ts.isLiteralTypeNode(node)) {
    const { literal } = node;
    if (ts.isStringLiteral(literal)) return { name, type: "choice", values: [literal.text] };
    return ts.isNumericLiteral(literal) ? { name, type: "choice", values: [Number(literal.text)] } : unknown;
  }
  if (ts.isArrayTypeNode(node)) return { name, type: "list", item: inner(node.elementType) };
  if (ts.isTypeAliasDeclaration(node) || ts.isParenthesizedTypeNode(node) || ts.isTypeOperatorNode(node))
    return inner(node.type);
  if (ts.isTypeLiteralNode(node) || ts.isInterfaceDeclaration(node)) {
    const members = node.members.filter(ts.isPropertySignature).slice(0, MAX_MEMBERS);
    const shapeOf = (member: ts.PropertySignature) => ({
      ...inner(member.type, nameOf(member)),
      isOptional: Boolean(member.questionToken),
    });
    return { name, type: "object", members: members.map(shapeOf) };
  }
  if (ts.isUnionTypeNode(node) || ts.isIntersectionTypeNode(node)) {
    const parts = node.types.slice(0, MAX_MEMBERS).map((part) => inner(part));
    const values = parts.flatMap((part) => (part.type === "choice" ? part.values : []));
    const members = parts.flatMap((part) => (part.type === "object" ? part.members : []));
    if (values.length > 0) return { name, type: "choice", values };
    if (members.length > 0) return { name, type: "object", members: members.slice(0, MAX_MEMBERS) };
    return parts.find(({ type }) => type !== "unknown") ?? unknown;
  }
  if (!ts.isTypeReferenceNode(node)) return unknown;
  const [referred = "", argument] = [nameOf(node.typeName), node.typeArguments?.[0]];
  if (/^(?:Readonly)?Array$/.test(referred)) return { name, type: "list", item: inner(argument) };
  if (/^(?:Partial|Readonly|Required|Omit|Pick)$/.test(referred)) return inner(argument);
  if (referred === "PaginationOptions") return { name, type: "choice", values: [{ cursor: null, numItems: 20 }] };
  return inner(declarations(referred, node));
}

const keysOf = (pattern: ts.BindingName) =>
  ts.isObjectBindingPattern(pattern) ? pattern.elements.flatMap((one) => nameOf(one.propertyName ?? one) ?? []) : [];

/** The members that the code reads of a variable, but for those of a string or a list. */
function membersUsed(variable: string, reached: ts.Node[]): string[] {
  const isIt = (node: ts.Node | undefined) => node && ts.isIdentifier(node) && node.text === variable;
  const used = reached.flatMap((node) => {
    if (ts.isVariableDeclaration(node) && isIt(node.initializer)) return keysOf(node.name);
    const isRead = ts.isPropertyAccessExpression(node) && isIt(node.expression);
    const isCalled = ts.isCallExpression(node.parent) && node.parent.expression === node;
    return isRead && !isCalled && node.name.text !== "length" ? node.name.text : [];
  });
  return [...new Set(used)];
}

function objectOf(name: string, keys: string[]): Shape {
  const members = keys.slice(0, MAX_MEMBERS).map((key): Shape => ({ name: key, type: "unknown" }));
  return members.length > 0 ? { name, type: "object", members } : { name, type: "unknown" };
}

/** What an endpoint takes from `await req.json()`. */
function jsonBodyIn(reached: ts.Node[]): Shape | undefined {
  const readsJson = (node: ts.Node) =>
    ts.isCallExpression(node) && node.arguments.length === 0 && nameOf(node.expression) === "json";
  const body = reached
    .filter(ts.isVariableDeclaration)
    .find(({ initializer }) => initializer && descendants(initializer).some(readsJson));
  return body && objectOf("body", [...keysOf(body.name), ...membersUsed(nameOf(body) ?? "", reached)]);
}

/** Those after `ctx`. For an endpoint it is the body. */
export function parametersOf(
  handler: ts.SignatureDeclaration | undefined,
  reached: ts.Node[],
  declarations: Declarations,
): Shape[] {
  const parameters = handler?.parameters.slice(1, MAX_MEMBERS) ?? [];
  const isEndpoint = handler && ts.isCallExpression(handler.parent) && nameOf(handler.parent.expression) === "endpoint";
  if (isEndpoint) return [jsonBodyIn(reached) ?? []].flat();
  return parameters.map((parameter) => {
    const name = nameOf(parameter) ?? "input";
    const typed = shapeOfType(name, parameter.type, declarations);
    const shape =
      typed.type === "unknown" ? objectOf(name, [...keysOf(parameter.name), ...membersUsed(name, reached)]) : typed;
    return { ...shape, isOptional: Boolean(parameter.questionToken ?? parameter.initializer) };
  });
}

import * as ts from "typescript-isolate";
import { type DatabasePart, habitMessage, missingMemberMessage, usageOf } from "../protocol/database-habits.ts";
import type { Dialect } from "../protocol/sdk.ts";

const MISSING_MEMBER = [2339, 2551];
const NOT_CALLABLE = 2349;
const ARGUMENT_COUNT = 2554;

const CAPSULE_SERVICES = ["ai", "appUrl", "email", "jobs", "payments", "transaction", "uploads"];
const CAPSULE_AUTH = /^(?:email|roles|requireRole|onAccountDelete)$/;

/** By the names of the SDK's types. */
const PARTS: Record<string, DatabasePart> = {
  ReadDatabaseForSchema: "db",
  WriteDatabaseForSchema: "db",
  ReadTable: "table",
  TableApi: "table",
  AnyReadTable: "table",
  AnyTable: "table",
  QueryBuilder: "scan",
  SearchScan: "scan",
  IndexRange: "range",
};

function partOf(type: ts.Type): DatabasePart | undefined {
  if (["id", "createdAt", "updatedAt"].every((name) => type.getProperty(name))) return "row";
  // As a table with a list or an object is.
  if (type.isIntersection()) return type.types.map(partOf).find(Boolean);
  const declaration = type.getSymbol()?.declarations?.[0];
  if (!declaration || !/\/sdk\/(?:server|capsule)\/database\.d\.ts$/.test(declaration.getSourceFile().fileName))
    return undefined;
  const named = ts.findAncestor(
    declaration,
    (node) => ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node),
  );
  return named && PARTS[named.name.text];
}

function nodeAt(node: ts.Node, position: number): ts.Node {
  const child = node.forEachChild((child) => (child.pos <= position && position < child.end ? child : undefined));
  return child ? nodeAt(child, position) : node;
}

/** Such as `{ where }`, `{ data }`, `{ $set }` or a list of rows. */
const isForeign = (argument: ts.Expression) =>
  ts.isArrayLiteralExpression(argument) ||
  (ts.isObjectLiteralExpression(argument) &&
    argument.properties.some(({ name }) => name && /^(?:where|data|_id|\$\w+)$/.test(name.getText())));

/** The `roles` of `auth: { roles }`, or of `ctx.auth.roles`. `ctx.auth.email` is in both dialects. */
function isMemberOfAuth({ parent, text }: ts.Identifier): boolean {
  if (ts.isPropertyAccessExpression(parent)) return text !== "email" && /\bauth$/.test(parent.expression.getText());
  const key = ts.isObjectLiteralElementLike(parent) ? parent.parent.parent : undefined;
  return key !== undefined && ts.isPropertyAssignment(key) && key.name.getText() === "auth";
}

/** A type error's message, reworded to name the right call where it is about `ctx.db`, or the dialect that has a service. */
export function withDatabaseAdvice(
  message: string,
  { file, start = 0, code }: ts.Diagnostic,
  checker: ts.TypeChecker,
  dialect: Dialect,
) {
  if (!file) return message;
  const partAt = (node: ts.Node) => partOf(checker.getTypeAtLocation(node).getNonNullableType());
  const node = nodeAt(file, start);
  if (dialect === "lakebed" && ts.isIdentifier(node) && CAPSULE_AUTH.test(node.text) && isMemberOfAuth(node))
    return `auth.${node.text} is for apps that import capsule/*, and this one imports lakebed/*: see /docs/dialects.md`;
  if (node.parent && ts.isPropertyAccessExpression(node.parent) && node.parent.name === node) {
    const { expression, name } = node.parent;
    const part = MISSING_MEMBER.includes(code) ? partAt(expression) : undefined;
    const isContext = () =>
      ["auth", "db", "env"].every((member) => checker.getTypeAtLocation(expression).getProperty(member));
    if (dialect === "lakebed" && MISSING_MEMBER.includes(code) && CAPSULE_SERVICES.includes(name.text) && isContext())
      return `ctx.${name.text} is for apps that import capsule/*, and this one imports lakebed/*: see /docs/dialects.md`;
    if (part) return missingMemberMessage(part, name.text, dialect) ?? message;
    // Where the schema is unknown, `ctx.db.query` passes for a table.
    if (code === NOT_CALLABLE && partAt(node.parent) === "table")
      return habitMessage("db", name.text, dialect) ?? message;
  }
  const call = ts.findAncestor(node, ts.isCallExpression);
  if (!call || !ts.isPropertyAccessExpression(call.expression)) return message;
  const { expression, name } = call.expression;
  const usage = usageOf(name.text, dialect);
  const [first] = call.arguments;
  const wantsId = name.text !== "insert" && first && ts.isObjectLiteralExpression(first);
  const isHabit = code === ARGUMENT_COUNT || wantsId || call.arguments.some(isForeign);
  return usage && isHabit && partAt(expression) === "table" ? `${message}\n${usage}` : message;
}

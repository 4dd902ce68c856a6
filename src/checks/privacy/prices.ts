// Whether a checkout's price is one of its handler's arguments. No trial can show that, since a price may depend on one.
import * as ts from "typescript-isolate";
import { descendants, nameOf } from "./shapes.ts";

const MAX_STEPS = 20;

const isCheckout = (node: ts.Node) =>
  ts.isCallExpression(node) &&
  ts.isPropertyAccessExpression(node.expression) &&
  node.expression.name.text === "checkout" &&
  nameOf(node.expression.expression) === "payments";

/** What declares this name within the handler. */
const declarationOf = (name: string, nodes: ts.Node[]) =>
  nodes.find(
    (node) =>
      (ts.isParameter(node) || ts.isVariableDeclaration(node) || ts.isBindingElement(node)) && nameOf(node) === name,
  );

/** The one value that this is a part of, or is scaled from. A price that is looked up, or has two sources, has none. */
function sourceOf(node: ts.Node, nodes: ts.Node[]): ts.Node | undefined {
  if (ts.isIdentifier(node) || ts.isShorthandPropertyAssignment(node)) return declarationOf(nameOf(node) ?? "", nodes);
  if (ts.isPropertyAssignment(node) || ts.isVariableDeclaration(node)) return node.initializer;
  if (ts.isPropertyAccessExpression(node) || ts.isParenthesizedExpression(node) || ts.isAsExpression(node))
    return node.expression;
  if (ts.isBindingElement(node)) return node.parent.parent;
  if (ts.isBinaryExpression(node))
    return ts.isNumericLiteral(node.right) && node.operatorToken.kind === ts.SyntaxKind.AsteriskToken
      ? node.left
      : undefined;
  if (ts.isCallExpression(node))
    return /^(?:round|floor|ceil|Number)$/.test(nameOf(node.expression) ?? "") ? node.arguments[0] : undefined;
  // The item of `cart.map((item) => ...)`.
  const call = ts.isParameter(node) ? node.parent.parent : undefined;
  return call && ts.isCallExpression(call) && nameOf(call.expression) === "map" ? call.expression : undefined;
}

export function takesPrice(handler: ts.SignatureDeclaration | undefined): boolean {
  const nodes = handler ? descendants(handler) : [];
  const given = new Set<ts.Node>(handler?.parameters.slice(1));
  function isGiven(start: ts.Node): boolean {
    let node: ts.Node | undefined = start;
    for (let steps = 0; node && steps < MAX_STEPS && !given.has(node); steps++) node = sourceOf(node, nodes);
    return node !== undefined && given.has(node);
  }
  const isPrice = (node: ts.Node) =>
    ts.isObjectLiteralElementLike(node) && /^(?:cents|items)$/.test(nameOf(node) ?? "");
  return nodes.filter(isCheckout).flatMap(descendants).filter(isPrice).some(isGiven);
}

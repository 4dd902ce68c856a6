// The trees of a large app do not fit in an isolate together. So while some files are checked, the others are outlines:
// they lack the code that cannot change a type which another file sees.
import * as ts from "typescript-isolate";

const isJsx = (node: ts.Node) => ts.isJsxElement(node) || ts.isJsxSelfClosingElement(node) || ts.isJsxFragment(node);
const isNull = ({ kind }: ts.Node) => kind === ts.SyntaxKind.NullKeyword;

function alternativesOf(node: ts.Node): ts.Node[] {
  if (ts.isParenthesizedExpression(node)) return alternativesOf(node.expression);
  return ts.isConditionalExpression(node) ? [node.whenTrue, node.whenFalse].flatMap(alternativesOf) : [node];
}

/** All that a function's body may return. A bare `return` stands for itself. */
function resultsOf(node: ts.Node, results: ts.Node[] = []): ts.Node[] {
  if (ts.isReturnStatement(node)) results.push(...alternativesOf(node.expression ?? node));
  else if (!ts.isFunctionLike(node)) node.forEachChild((child) => void resultsOf(child, results));
  return results;
}

/** Statements that give a function the same type as its `body` does, if that is plain. */
function shortBodyOf(node: ts.SignatureDeclaration, body: ts.Node): string | undefined {
  if (node.type) return "";
  const last = ts.isBlock(body) && body.statements.at(-1);
  if (!last || !ts.isReturnStatement(last) || Reflect.get(node, "asteriskToken")) return undefined;
  const results = resultsOf(body);
  if (!results.some(isJsx) || !results.every((result) => isJsx(result) || isNull(result))) return undefined;
  return results.some(isNull) ? "return Math ? <a /> : null" : "return <a />";
}

/** The file's text as an outline, with the same lines. */
export function outlineOf(file: ts.SourceFile): string {
  const parts: string[] = [];
  let copied = 0;
  function replace({ pos, end }: ts.Node, open: string, close: string): boolean {
    const old = file.text.slice(pos, end);
    // The program's files must be the same with outlines as without.
    if (/\bimport\s*\(/.test(old)) return false;
    parts.push(file.text.slice(copied, pos), open, old.replace(/[^\n]+/g, ""), close);
    copied = end;
    return true;
  }
  function visit(node: ts.Node): void {
    // Every element has the same type, whatever is in it.
    if (isJsx(node) && replace(node, " <a", "/>")) return;
    const body: ts.Node | undefined = ts.isFunctionLike(node) ? Reflect.get(node, "body") : undefined;
    const short = body && ts.isFunctionLike(node) ? shortBodyOf(node, body) : undefined;
    node.forEachChild((child) => {
      if (child !== body || short === undefined || !replace(child, `{${short}`, "}")) visit(child);
    });
  }
  visit(file);
  return [...parts, file.text.slice(copied)].join("");
}

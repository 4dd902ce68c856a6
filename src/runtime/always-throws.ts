import { type AnyNode, parseExpressionAt } from "acorn";
import { findNodeAt } from "acorn-walk";

/** Whether a function's code comes to a `throw` with no condition, and no way to return before it. */
export function alwaysThrows(code: string): boolean {
  let handler: AnyNode;
  try {
    handler = parseExpressionAt(code, 0, { ecmaVersion: "latest", sourceType: "module" });
  } catch {
    // A method or a bound function is no expression.
    return false;
  }
  if (handler.type !== "ArrowFunctionExpression" && handler.type !== "FunctionExpression") return false;
  for (const statement of handler.body.type === "BlockStatement" ? handler.body.body : []) {
    if (statement.type === "ThrowStatement") return true;
    if (findNodeAt(statement, undefined, undefined, "ReturnStatement")) return false;
  }
  return false;
}

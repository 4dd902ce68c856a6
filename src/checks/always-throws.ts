import { type AnyNode, parseExpressionAt } from "acorn";
import { findNodeAt } from "acorn-walk";
import { type CapsuleCode, readQueryCode } from "../runtime/server-code.ts";

/** Whether a function's code comes to a `throw` with no condition, and no way to return before it. */
function alwaysThrows(code: string): boolean {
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

/** What to say of each query that can answer nobody, by name. A dry run would take its error for a refusal. */
export async function throwingQueries(code: CapsuleCode): Promise<Map<string, string>> {
  const throwing = Object.entries(await readQueryCode(code)).filter(([, handler]) => alwaysThrows(handler));
  return new Map(throwing.map(([name]) => [name, `The query ${name} always throws, whoever calls it.`]));
}

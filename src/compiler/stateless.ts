import { type AnyNode, parse } from "acorn";

function isConstant(node: AnyNode | null | undefined): boolean {
  if (!node) return true;
  switch (node.type) {
    case "ImportDeclaration":
    case "ExportAllDeclaration":
    case "EmptyStatement":
    case "FunctionDeclaration":
    case "FunctionExpression":
    case "ArrowFunctionExpression":
      return true;
    case "ExportNamedDeclaration":
    case "ExportDefaultDeclaration":
      return isConstant(node.declaration);
    case "VariableDeclaration":
      return node.kind === "const" && node.declarations.every(({ init }) => isConstant(init));
    case "Literal":
      return !node.regex;
    case "TemplateLiteral":
      return node.expressions.length === 0;
    default:
      return false;
  }
}

/** Whether a module only declares functions and simple constants, so that running it again would change nothing. */
export function isStateless(code: string): boolean {
  try {
    return parse(code, { ecmaVersion: "latest", sourceType: "module" }).body.every(isConstant);
  } catch {
    // The link check explains what is wrong with it.
    return false;
  }
}

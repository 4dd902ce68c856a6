import type { AnyNode, Program } from "acorn";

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
export const isStateless = (program: Program): boolean => program.body.every(isConstant);

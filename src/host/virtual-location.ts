import { type AnyNode, parse } from "acorn";
import { ancestor } from "acorn-walk";
import { AS_APP_SEES } from "../protocol/frame.ts";

function hasOptionalLink(node: AnyNode): boolean {
  if (node.type === "MemberExpression") return node.optional || hasOptionalLink(node.object);
  return node.type === "CallExpression" && (node.optional || hasOptionalLink(node.callee));
}

/** Whether a call may stand in this node's place. `parents` ends with the node's own. */
function takesCall(node: AnyNode, parents: AnyNode[]): boolean {
  const parent = parents.at(-1);
  switch (parent?.type) {
    case "UpdateExpression":
      return false;
    case "ForInStatement":
    case "ForOfStatement":
      return parent.left !== node;
    default: {
      // In `new a.b()`, a call around `a` would be what is constructed.
      const around = parents.findLast(({ type }) => type !== "MemberExpression");
      return around?.type !== "NewExpression" || node.start !== around.callee.start;
    }
  }
}

/**
 * A browser lets nobody replace `location`, and in a frame it is not the app's address. So each `location`, and each
 * owner of a `.location`, is passed through a function of the frame's, which gives any other value back as it is.
 * Lines keep their numbers.
 */
export function withVirtualLocation(code: string): string {
  const insertions: { at: number; text: string }[] = [];
  const wrap = ({ start, end }: AnyNode, before = "") =>
    // The inner brackets are for a comma expression.
    insertions.push({ at: start, text: `${before}${AS_APP_SEES}((` }, { at: end, text: "))" });

  ancestor(parse(code, { ecmaVersion: "latest", sourceType: "module" }), {
    Identifier(node, _, path) {
      const parents = path.slice(0, -1) as AnyNode[];
      if (node.name !== "location" || !takesCall(node, parents)) return;
      const parent = parents.at(-1);
      wrap(node, parent?.type === "Property" && parent.shorthand ? "location: " : "");
    },
    AssignmentExpression({ left, operator }) {
      if (operator !== "=" || left.type !== "Identifier" || left.name !== "location") return;
      // It may be the app's own variable, so the way to set that goes along.
      insertions.push({ at: left.start, text: `${AS_APP_SEES}(location,(_)=>` }, { at: left.end, text: "=_).href" });
    },
    VariableDeclarator({ id, init }) {
      const takesLocation = (property: AnyNode) =>
        property.type === "Property" && property.key.type === "Identifier" && property.key.name === "location";
      if (init && id.type === "ObjectPattern" && id.properties.some(takesLocation)) wrap(init);
    },
    MemberExpression({ object, property, computed }, _, path) {
      const name = computed
        ? property.type === "Literal" && property.value
        : property.type === "Identifier" && property.name;
      if (name !== "location" || object.type === "Super" || hasOptionalLink(object)) return;
      if (takesCall(object, path as AnyNode[])) wrap(object);
    },
  });

  // Nodes are visited from the inside out, and an outer call must open first.
  const sorted = insertions.reverse().sort((a, b) => a.at - b.at);
  const pieces = sorted.map(({ at, text }, index) => {
    // In `return(a).location` or `typeof[a].location`, the name must not join the word before it.
    const gap = /[\w$]/.test(code[at - 1] ?? "") && text !== "))" ? " " : "";
    return code.slice(sorted[index - 1]?.at ?? 0, at) + gap + text;
  });
  return pieces.join("") + code.slice(sorted.at(-1)?.at ?? 0);
}

import type { AnyNode, Identifier, Program } from "acorn";
import { fullAncestor } from "acorn-walk";

const WINDOW = ["window", "self", "globalThis"];
const MAX_STEPS = 8;

/** A name that a module declares. */
interface Binding {
  scope: AnyNode;
  /** What it was given, or with a `member`, what it was taken out of. */
  value?: AnyNode | null;
  member?: string;
}

export const stringOf = (node: AnyNode | undefined): string | undefined =>
  node?.type === "Literal" && typeof node.value === "string" ? node.value : undefined;

/** The last name of `a`, `a.b` or `a["b"]`, or a property's key. */
export function nameOf(node: AnyNode): string | undefined {
  if (node.type === "Identifier") return node.name;
  if (node.type !== "MemberExpression" && node.type !== "Property") return undefined;
  const key = node.type === "Property" ? node.key : node.property;
  return key.type === "Identifier" && !node.computed ? key.name : stringOf(key);
}

/** `outer` is what encloses the name, innermost first. A block is not told apart from its function. */
function bindingOf(node: AnyNode, outer: AnyNode[], program: Program): Binding {
  const [parent, grandparent] = outer;
  const isFunctionsName = parent?.type === "FunctionDeclaration" && parent.id === node;
  const scope = outer.slice(Number(isFunctionsName)).find(({ type }) => type.includes("Function")) ?? program;
  if (parent?.type === "VariableDeclarator") return { scope, value: parent.init };
  if (parent?.type !== "ObjectPattern" || grandparent?.type !== "VariableDeclarator") return { scope };
  const property = parent.properties.find((candidate) => candidate.type === "Property" && candidate.value === node);
  const member = property && nameOf(property);
  return member ? { scope, value: grandparent.init, member } : { scope };
}

function bindingsIn(program: Program): Map<string, Binding[]> {
  const bindings = new Map<string, Binding[]>();
  const add = (name: string, binding: Binding) => bindings.set(name, [...(bindings.get(name) ?? []), binding]);
  for (const statement of program.body)
    if (statement.type === "ImportDeclaration")
      for (const { local } of statement.specifiers) add(local.name, { scope: program });
  fullAncestor(program, (node, _, ancestors, type) => {
    if (node.type !== "Identifier" || type !== "VariablePattern") return;
    const outer = ancestors.slice(0, -1).reverse();
    if (outer[0]?.type !== "AssignmentExpression") add(node.name, bindingOf(node, outer, program));
  });
  return bindings;
}

export function bindingFinder(program: Program): (node: Identifier) => Binding | undefined {
  const bindings = bindingsIn(program);
  return (node) =>
    (bindings.get(node.name) ?? [])
      .filter(({ scope }) => scope.start <= node.start && node.end <= scope.end)
      .sort((a, b) => b.scope.start - a.scope.start)[0];
}

/** Tells whether a name is one that this module does not declare. */
export function isGlobalIn(program: Program): (node: Identifier) => boolean {
  const findBinding = bindingFinder(program);
  return (node) => !findBinding(node);
}

/**
 * Tells which global an expression of this module names, as in `navigator.locks`, through `window` and through the
 * module's own names for it. The window is the empty path, and a URL that is made from the app's own is `location`.
 */
export function globalPaths(program: Program): (node: AnyNode) => string | undefined {
  const findBinding = bindingFinder(program);

  function within(owner: string | undefined, name: string | undefined): string | undefined {
    if (owner === undefined || name === undefined) return undefined;
    if (owner === "document" && name === "location") return name;
    return owner === "" ? (WINDOW.includes(name) ? "" : name) : `${owner}.${name}`;
  }

  function pathOf(node: AnyNode | null | undefined, steps: number): string | undefined {
    if (!node || steps > MAX_STEPS) return undefined;
    const follow = (next: AnyNode | null | undefined) => pathOf(next, steps + 1);
    if (node.type === "ChainExpression") return follow(node.expression);
    if (node.type === "MemberExpression") return within(follow(node.object), nameOf(node));
    if (node.type === "NewExpression" && follow(node.callee) === "URL") {
      const [given] = node.arguments;
      const isRequests = given?.type === "MemberExpression" && /^req(?:uest)?$/.test(nameOf(given.object) ?? "");
      const isOwn = isRequests ? nameOf(given) === "url" : /^location(?:\.href|\.origin)?$/.test(follow(given) ?? "");
      return isOwn ? "location" : undefined;
    }
    if (node.type !== "Identifier") return undefined;
    const binding = findBinding(node);
    if (!binding) return within("", node.name);
    return binding.member ? within(follow(binding.value), binding.member) : follow(binding.value);
  }

  return (node) => pathOf(node, 0);
}

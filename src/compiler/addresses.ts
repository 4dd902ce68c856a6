import type { AnyNode, Identifier, Program } from "acorn";
import { simple } from "acorn-walk";
import { bindingFinder, isGlobalIn, nameOf } from "./global-paths.ts";

const MAX_STEPS = 12;
/** How many values of one text are looked at. More than that count as computed. */
const MAX_TEXTS = 240;

/** A part of a text: letters, a secret, a name that is defined elsewhere, or `null` for what is computed. */
type Piece = string | { secret: string } | { name: string } | null;
export type Text = Piece[];

/** The texts that a name stands for: an exported constant's, or as `name#0` a function's first argument at each call. */
export type Definitions = Map<string, Text[]>;

const CONTEXTS = ["ctx", "tx", "context"];

/** Reads expressions of one module as texts, without running them. */
export function textReader(program: Program) {
  const findBinding = bindingFinder(program);
  const isGlobal = isGlobalIn(program);
  const functionNames = new Map<AnyNode, string>();
  simple(program, {
    FunctionDeclaration: (node) => node.id && functionNames.set(node, node.id.name),
    VariableDeclarator: ({ id, init }) => id.type === "Identifier" && init && functionNames.set(init, id.name),
  });

  /** `sure` for `ctx.env`, and `likely` for anything else that is called `env`. */
  function envIn(node: AnyNode | null | undefined, steps = 0): "sure" | "likely" | undefined {
    if (!node || steps > MAX_STEPS) return undefined;
    if (node.type === "MemberExpression" && nameOf(node) === "env") {
      const owner = nameOf(node.object) ?? "";
      return CONTEXTS.includes(owner) ? "sure" : owner === "process" ? undefined : "likely";
    }
    if (node.type !== "Identifier") return undefined;
    const { value, member } = findBinding(node) ?? {};
    if (value && !member) return envIn(value, steps + 1);
    return (member ?? node.name) === "env" ? "likely" : undefined;
  }

  /** The secret that is read as the member `name` of `owner`. */
  function secretIn(owner: AnyNode | null | undefined, name: string | undefined): string | undefined {
    const env = envIn(owner);
    return env && name && (env === "sure" ? /^[A-Za-z_]\w*$/ : /^[A-Z][A-Z\d_]*$/).test(name) ? name : undefined;
  }

  function textOfName(node: Identifier, follow: (node: AnyNode) => Text): Text {
    const binding = findBinding(node);
    if (!binding) return [null];
    const { scope, value, member } = binding;
    const secret = secretIn(value, member);
    if (secret) return [{ secret }];
    if (value) return member ? [null] : follow(value);
    if (!("params" in scope)) return [{ name: node.name }];
    const index = scope.params.findIndex((param) => nameOf(param) === node.name);
    return [index >= 0 && functionNames.has(scope) ? { name: `${functionNames.get(scope)}#${index}` } : null];
  }

  function textOf(root: AnyNode): Text {
    // Names that double one another would otherwise make a text of any length.
    let budget = 100;
    function follow(node: AnyNode | undefined): Text {
      if (!node || --budget < 0) return [null];
      switch (node.type) {
        case "Literal":
          return [String(node.value).slice(0, 300)];
        case "TemplateLiteral":
          return node.quasis.flatMap(({ value, tail }, index) => [
            value.raw.slice(0, 300),
            ...(tail ? [] : follow(node.expressions[index])),
          ]);
        case "BinaryExpression":
          return node.operator === "+" ? [...follow(node.left), ...follow(node.right)] : [null];
        case "LogicalExpression":
          return follow(node.right.type === "Literal" && node.right.value ? node.right : node.left);
        case "ChainExpression":
          return follow(node.expression);
        case "Identifier":
          return textOfName(node, follow);
        case "NewExpression": {
          const [address, base] = node.arguments;
          if (nameOf(node.callee) === "URL") return follow(base ?? address);
          return nameOf(node.callee) === "Request" ? follow(address) : [null];
        }
        case "CallExpression":
          if (nameOf(node.callee) === "String") return follow(node.arguments[0]);
          return node.callee.type === "MemberExpression" && nameOf(node.callee) === "toString"
            ? follow(node.callee.object)
            : [null];
        case "MemberExpression": {
          const secret = secretIn(node.object, nameOf(node));
          return secret ? [{ secret }] : nameOf(node) === "href" ? follow(node.object) : [null];
        }
        default:
          return [null];
      }
    }
    return follow(root).filter((piece) => piece !== "");
  }

  return { textOf, envIn, secretIn, isGlobal };
}

/** The values of a text that is one word, such as a secret's name. `undefined` stands for one that is computed. */
export function wordsOf(text: Text, definitions: Definitions): (string | undefined)[] {
  const found: (string | undefined)[] = [];
  const open = [text];
  for (let steps = 0; steps < MAX_TEXTS; steps++) {
    const next = open.shift();
    if (!next) return found;
    const [first] = next;
    const values =
      next.length === 1 && first && typeof first === "object" && "name" in first && definitions.get(first.name);
    if (values) open.push(...values.slice(0, MAX_TEXTS - open.length));
    else found.push(next.every((piece) => typeof piece === "string") ? next.join("") : undefined);
  }
  return [...found, undefined];
}

export type Destination = { origin: string } | { secret: string } | undefined;

/** Where an address may lead. `undefined` stands for a host that only running the code would tell. */
export function destinationsOf(address: Text, definitions: Definitions): Destination[] {
  const found: Destination[] = [];
  const open = [address];
  for (let steps = 0; steps < MAX_TEXTS; steps++) {
    const text = open.shift();
    if (!text) return found;
    const at = text.findIndex((piece) => typeof piece !== "string");
    const start = (at < 0 ? text : text.slice(0, at)).join("");
    const next = text[at];
    const [, origin, end] = /^(https?:\/\/[^/?#]+)(.?)/i.exec(start) ?? [];
    const values = next && typeof next === "object" && "name" in next ? definitions.get(next.name) : undefined;
    if (origin && (end || at < 0)) found.push({ origin });
    else if (values) {
      const room = MAX_TEXTS - open.length;
      open.push(...values.slice(0, room).map((value) => [start, ...value, ...text.slice(at + 1)]));
    } else if (start === "" && next && typeof next === "object" && "secret" in next) found.push(next);
    // What follows a whole name, as in `${BASE}${path}`, is a path.
    else found.push(origin && /\.[a-z]{2,}(?::\d+)?$/i.test(origin) ? { origin } : undefined);
  }
  return [...found, undefined];
}

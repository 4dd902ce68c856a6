// What a handler's arguments look like, from the zod schemas that it parses them with.
import * as ts from "typescript-isolate";
import { type Declarations, MAX_MEMBERS, MAX_PARTS, nameOf, type Shape } from "./shapes.ts";

const MAX_DEPTH = 40;
const PARSES = /^(?:parse|safeParse)(?:Async)?$/;
const FORMATS = ["email", "url", "date", "datetime", "time", "uuid"] as const;

function literalIn(node: ts.Node | undefined, declarations: Declarations, depth = 0): unknown {
  if (!node || depth > MAX_DEPTH) return undefined;
  const inner = (child?: ts.Node) => literalIn(child, declarations, depth + 1);
  if (ts.isStringLiteralLike(node)) return node.text;
  if (ts.isNumericLiteral(node)) return Number(node.text);
  if (node.kind === ts.SyntaxKind.TrueKeyword) return true;
  if (ts.isAsExpression(node)) return inner(node.expression);
  if (ts.isVariableDeclaration(node)) return inner(node.initializer);
  if (ts.isIdentifier(node)) return inner(declarations(node.text, node));
  if (!ts.isArrayLiteralExpression(node)) return undefined;
  return node.elements.slice(0, MAX_MEMBERS).flatMap((item) => (ts.isLiteralExpression(item) ? [inner(item)] : []));
}

/** The shape that a schema's code accepts. It is `unknown` for code that is no schema. */
function shapeOfSchema(name: string, start: ts.Node | undefined, declarations: Declarations): Shape {
  let partsLeft = MAX_PARTS;

  function read(name: string, node: ts.Node | undefined, depth: number): Shape {
    const unknown: Shape = { name, type: "unknown" };
    if (!node || depth > MAX_DEPTH || --partsLeft < 0) return unknown;
    const inner = (child: ts.Node | undefined, as = name) => read(as, child, depth + 1);
    const membersOf = (shape: Shape) => (shape.type === "object" ? shape.members : []);
    if (ts.isIdentifier(node)) return inner(declarations(node.text, node));
    if (ts.isVariableDeclaration(node) || ts.isPropertyAssignment(node)) return inner(node.initializer);
    if (ts.isShorthandPropertyAssignment(node)) return inner(node.name);
    if (ts.isPropertyAccessExpression(node)) {
      const owner = inner(node.expression);
      if (node.name.text === "shape") return owner;
      return { ...(membersOf(owner).find((member) => member.name === node.name.text) ?? unknown), name };
    }
    if (ts.isObjectLiteralExpression(node)) {
      const members = node.properties.flatMap((member) =>
        ts.isSpreadAssignment(member) ? membersOf(inner(member.expression)) : inner(member, nameOf(member)),
      );
      return { name, type: "object", members: members.slice(0, MAX_MEMBERS) };
    }
    if (!ts.isCallExpression(node)) return unknown;

    const { expression: callee, arguments: given } = node;
    const base = ts.isPropertyAccessExpression(callee) ? inner(callee.expression) : unknown;
    const method = nameOf(callee) ?? "";
    const value = literalIn(given[0], declarations);
    const format = FORMATS.find((known) => known === method);
    if (format && base.type !== "number") return { ...base, type: "string", format };
    if (typeof value === "number" && /^(?:min|gte?|length)$/.test(method))
      return { ...base, min: value + Number(method === "gt"), max: method === "length" ? value : base.max };
    if (typeof value === "number" && /^(?:max|lte?)$/.test(method))
      return { ...base, max: value - Number(method === "lt") };
    switch (method) {
      case "string":
      case "number":
      case "boolean":
        return { name, type: method };
      case "int":
        return { ...base, type: "number" };
      case "enum":
      case "literal":
        return value === undefined ? unknown : { name, type: "choice", values: [value].flat() };
      case "array":
        return { name, type: "list", item: given[0] ? inner(given[0]) : base };
      case "object":
      case "strictObject":
      case "looseObject":
        return inner(given[0]);
      case "extend":
      case "merge":
      case "and":
        return {
          name,
          type: "object",
          members: [...membersOf(base), ...membersOf(inner(given[0]))].slice(-MAX_MEMBERS),
        };
      case "pick":
      case "omit": {
        const named = membersOf(inner(given[0])).map((member) => member.name);
        const members = membersOf(base).filter((member) => named.includes(member.name) === (method === "pick"));
        return { name, type: "object", members };
      }
      case "union":
      case "discriminatedUnion":
        return inner(given.find(ts.isArrayLiteralExpression)?.elements[0]);
      case "optional":
      case "nullish":
        return { ...(given[0] ? inner(given[0]) : base), isOptional: true };
      case "pipe":
        return { ...base, ...inner(given[0]) };
      default:
        return base;
    }
  }
  return read(name, start, 0);
}

/** Every value that some code parses, with the shape that its schema asks for. */
function parsedIn(reached: ts.Node[], declarations: Declarations): { value: ts.Node; shape: Shape }[] {
  return reached.filter(ts.isCallExpression).flatMap(({ expression: callee, arguments: given }) => {
    const isMethod = ts.isPropertyAccessExpression(callee) && PARSES.test(callee.name.text);
    // A helper of the app's takes the schema and the value, in either order.
    const pairs = isMethod
      ? [[callee.expression, given[0]]]
      : given.length === 2
        ? [[...given], given.toReversed()]
        : [];
    return pairs.flatMap(([schema, value]) => {
      if (!schema || !value || (!isMethod && !ts.isIdentifier(schema))) return [];
      const shape = shapeOfSchema("", schema, declarations);
      return isSchema(shape) ? [{ value, shape }] : [];
    });
  });
}

/** A plain object is read as one whose members are all unknown. */
const isSchema = (shape: Shape): boolean =>
  shape.type === "object" ? shape.members.some(isSchema) : shape.type !== "unknown";

/** The shape that a variable is parsed with, by itself or as a member of an object that is made to be parsed. */
function parsedShapeOf(variable: string, parsed: ReturnType<typeof parsedIn>): Shape | undefined {
  const isIt = (node: ts.Node) => ts.isIdentifier(node) && node.text === variable;
  for (const { value, shape } of parsed) {
    if (isIt(value)) return { ...shape, name: variable };
    if (!ts.isObjectLiteralExpression(value) || shape.type !== "object") continue;
    const holder = value.properties.find((member) =>
      isIt(ts.isPropertyAssignment(member) ? member.initializer : (member.name ?? member)),
    );
    const member = holder && shape.members.find(({ name }) => name === nameOf(holder));
    if (member) return member;
  }
  return undefined;
}

/** A handler's parameters, with a schema's shape for each that one parses. `around` leads from its name to its function. */
export function withSchemas(
  parameters: Shape[],
  around: ts.Node[],
  reached: ts.Node[],
  declarations: Declarations,
): Shape[] {
  const parsed = parsedIn(reached, declarations);
  const isEndpoint = around.some((node) => ts.isCallExpression(node) && nameOf(node.expression) === "endpoint");
  const ofBody = parsed.find(({ value }) => /\bjson\b|\bbody\b/.test(value.getText()));
  if (isEndpoint) {
    const shape = (ofBody ?? (parameters.length > 0 ? parsed[0] : undefined))?.shape;
    return shape ? [{ ...shape, name: "body" }] : parameters;
  }
  // As in `mutation(validated(Schema, (ctx, input) => …))`.
  const ofWrappers = around
    .flatMap((node) => (ts.isCallExpression(node) ? node.arguments.slice(0, -1) : []))
    .map((argument) => shapeOfSchema("input", argument, declarations))
    .filter(isSchema);
  const declared = around.find(ts.isFunctionLike)?.parameters.slice(1) ?? [];
  return parameters.map((parameter, index) => {
    // As in `input: z.infer<typeof Schema>`.
    const inferred = inferredIn(declared[index]?.type, declarations);
    const shape = parsedShapeOf(parameter.name, parsed) ?? ofWrappers[index] ?? inferred;
    return shape ? { ...shape, name: shape.name || parameter.name, isOptional: parameter.isOptional } : parameter;
  });
}

function inferredIn(type: ts.Node | undefined, declarations: Declarations): Shape | undefined {
  if (!type || !ts.isTypeReferenceNode(type)) return undefined;
  const alias = declarations(nameOf(type.typeName) ?? "", type);
  const meant = alias && ts.isTypeAliasDeclaration(alias) ? alias.type : type;
  const query = ts.isTypeReferenceNode(meant) ? meant.typeArguments?.find(ts.isTypeQueryNode) : undefined;
  // A schema and its type often share a name, and then the name means the schema.
  const shape = shapeOfSchema("", query?.exprName ?? alias, declarations);
  return isSchema(shape) ? shape : undefined;
}

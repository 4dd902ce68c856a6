// What `preact/compat` translates, and plain Preact 10 takes without a word and then ignores.
import type { AnyNode, CallExpression, Program, Property } from "acorn";
import { simple } from "acorn-walk";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { nameOf, stringOf } from "./global-paths.ts";
import type { GraphResult } from "./graph.ts";
import { cachedScan, inEachFile, type Use } from "./scan.ts";

/** A set of icons repeats one habit many times, which would hide the others. */
const MAX_OF_ONE_MESSAGE = 5;

const words = (text: string) => text.split(/\s+/);

/** sucrase numbers a helper whose name is taken. */
const MAKES_ELEMENT = /^_?(?:jsxs?|createElement|h)\d*$/;

const SVG_TAGS =
  /^(?:svg|g|defs|symbol|use|path|rect|circle|ellipse|line|polyline|polygon|text|tspan|textPath|image|marker|mask|pattern|clipPath|filter|stop|linearGradient|radialGradient|foreignObject|fe[A-Z]\w+)$/;

/** By React's name for each. Others, such as `viewBox`, are camelCase in SVG itself. */
const SVG_ATTRIBUTES = new Map([
  ...words(`alignment-baseline baseline-shift clip-path clip-rule color-interpolation color-interpolation-filters
    color-rendering dominant-baseline fill-opacity fill-rule flood-color flood-opacity font-family font-size
    font-size-adjust font-stretch font-style font-variant font-weight image-rendering letter-spacing lighting-color
    marker-end marker-mid marker-start mask-type paint-order pointer-events shape-rendering stop-color stop-opacity
    stroke-dasharray stroke-dashoffset stroke-linecap stroke-linejoin stroke-miterlimit stroke-opacity stroke-width
    text-anchor text-decoration text-rendering transform-origin unicode-bidi vector-effect word-spacing
    writing-mode`).map((name) => [name.replace(/-(.)/g, (_, letter) => letter.toUpperCase()), name] as const),
  ["tabIndex", "tabindex"],
]);

/** These fire `change` as soon as a value is chosen. */
const PICKED = words("checkbox radio file color date datetime-local month time week hidden button submit reset");
const CONTAINERS = words("div span form fieldset label section article nav header footer main ul ol li table tr td p");

type Props = Map<string, Property>;

function changeAdvice(tag: string, props: Props): string | undefined {
  if ((tag !== "input" && tag !== "textarea") || props.has("onInput")) return undefined;
  const type = stringOf(props.get("type")?.value) ?? "";
  if (PICKED.includes(type) || props.has("checked") || props.has("defaultChecked")) return undefined;
  if (type === "range")
    return props.has("value") ? "onChange on a slider comes only when it is let go. Write onInput" : undefined;
  return `onChange on <${tag}> comes only when the field is left, and not on each key. Write onInput, or onBlur if you mean that`;
}

function adviceFor(tag: string, name: string, value: AnyNode, props: Props): string | undefined {
  const attribute = SVG_TAGS.test(tag) && SVG_ATTRIBUTES.get(name);
  if (attribute) return `${name} does nothing in SVG. Write ${attribute}`;
  if (name === "onChange") return changeAdvice(tag, props);
  if (/^onDoubleClick(?:Capture)?$/.test(name)) return `${name} never fires. Write ${name.replace("Double", "Dbl")}`;
  if (name.startsWith("onComposition"))
    return `${name} never fires. Read event.isComposing in onInput or onKeyDown, or use addEventListener`;
  if (name === "onFocus" || name === "onBlur") {
    const takesFocus = props.keys().some((prop) => /^(?:tabindex|contenteditable)$/i.test(prop));
    const bubbling = name === "onFocus" ? "onFocusIn" : "onFocusOut";
    return CONTAINERS.includes(tag) && !takesFocus
      ? `${name} on <${tag}> does not hear the fields inside it. Write ${bubbling}`
      : undefined;
  }
  if (tag === "select" && name === "defaultValue")
    return "defaultValue does nothing on <select>, which starts at its first option. Keep the choice in state, and pass value and onChange";
  if (tag === "select" && name === "value" && props.has("multiple"))
    return "value selects no list of options on <select multiple>. Put selected on each <option>";
  if (name === "download" && value.type === "Literal" && value.value === true)
    return 'a bare download names the file "true". Write download="name.ext", or download=""';
  if (name === "translate" && stringOf(value) === "no") return 'translate="no" means yes. Write translate={false}';
  return undefined;
}

function findHabits(program: Program): Use[] {
  const uses = new Map<AnyNode, string>();
  const calls: CallExpression[] = [];
  const constants = new Map<string, AnyNode | undefined>();
  simple(program, {
    CallExpression: (call) => void (MAKES_ELEMENT.test(nameOf(call.callee) ?? "") && calls.push(call)),
    VariableDeclarator({ id, init }) {
      // A name that is declared twice could mean either.
      if (id.type === "Identifier") constants.set(id.name, constants.has(id.name) ? undefined : (init ?? undefined));
    },
    MethodDefinition({ key }) {
      const name = nameOf(key) ?? "";
      if (name.startsWith("UNSAFE_component")) uses.set(key, `${name} is never called. Leave out UNSAFE_`);
    },
  });

  /** Shared attributes are often spread from a constant. */
  function propertiesOf(node: AnyNode | undefined, depth = 0): Property[] {
    const object = node?.type === "Identifier" ? constants.get(node.name) : node;
    if (object?.type !== "ObjectExpression" || depth > 2) return [];
    return object.properties.flatMap((item) =>
      item.type === "Property" ? item : propertiesOf(item.argument, depth + 1),
    );
  }

  for (const call of calls) {
    const tag = stringOf(call.arguments[0]);
    if (!tag || tag.includes("-")) continue;
    const props: Props = new Map(propertiesOf(call.arguments[1]).map((prop) => [nameOf(prop) ?? "", prop]));
    for (const [name, { key, value }] of props) {
      const advice = adviceFor(tag, name, value, props);
      if (advice) uses.set(key, advice);
    }
  }
  const all = [...uses].map(([node, advice]) => ({ node, message: `In plain Preact, ${advice}` }));
  return [...Map.groupBy(all, ({ message }) => message).values()].flatMap((same) => same.slice(0, MAX_OF_ONE_MESSAGE));
}

const scan = cachedScan(findHabits, /\bpreact\b/);

/** One import of `preact/compat` makes the habits work in all of a client, and every `capsule/*` client has one. */
export async function scanForReactHabits({ graph, compiled }: GraphResult): Promise<Diagnostic[]> {
  const code = [...graph.modules, ...(graph.chunks ?? [])];
  if (code.some(({ imports }) => imports.some((name) => name.startsWith("preact/compat")))) return [];
  return inEachFile(compiled, async (file) =>
    (await scan(file)).map((found) => ({ ...found, severity: "warning", code: "preact" })),
  );
}

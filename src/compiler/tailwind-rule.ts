// Tailwind 4 still takes most of 3's names, such as `flex-shrink-0`. These are the ones that give no CSS, or invalid CSS.
import { fullAncestor } from "acorn-walk";
import { Pace } from "../lib/pace.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { nameOf, stringOf } from "./global-paths.ts";
import type { GraphResult } from "./graph.ts";
import { inEachFile, parseCompiled, perFile } from "./scan.ts";
import { positionAt } from "./text.ts";

const MAX_PER_FILE = 50;

/** Most files have none of these, and are not parsed. */
const MENTIONS = /-opacity-|blur-0|-order-|-\[(?:[\w-]+:)?--|(?:grid-cols|grid-rows|object)-\[/;

/** Variants, the utility, and the marks of `!important` on either side of it. */
const CLASS = /^(?<variants>(?:(?:[^\s:[\]]|\[[^\]]*\])+:)*!?)(?<utility>.*?)(?<mark>!?)$/;
const OPACITY = /^(bg|text|border|divide|ring|placeholder)-opacity-(\d+|\[.+\])$/;
const COLOUR = /^(?:black|white|[a-z]+-(?:50|[1-9]00|950)|\[(?:#|rgb|hsl).+\])$/;
/** The value of `transition` and of `will-change` may be a variable's name itself. */
const BARE_VARIABLE = /^(?!transition-|will-change-)(-?[a-z][a-z-]*)-\[((?:[\w-]+:)?--[\w-]+(?:,[^\]]*)?)\](\/\S+)?$/;
const TRACKS = /^(?:grid-cols|grid-rows|object)-\[.+\]$/;

function partsOf(word: string) {
  const { variants = "", utility = "", mark = "" } = CLASS.exec(word)?.groups ?? {};
  return { variants, utility, mark };
}

function withoutOuterCommas(utility: string): string {
  let depth = 0;
  return utility.replace(/[()]|,_?/g, (sign) => {
    depth += Number(sign === "(") - Number(sign === ")");
    return sign.startsWith(",") && depth === 0 ? "_" : sign;
  });
}

/** What to write for a class that does nothing. `others` are the classes beside it. */
function replacementOf(word: string, others: string[]): string | undefined {
  const { variants, utility, mark } = partsOf(word);
  const [, kind, amount] = OPACITY.exec(utility) ?? [];
  if (kind) {
    const colours = others
      .map(partsOf)
      .filter((other) => other.utility.startsWith(`${kind}-`) && COLOUR.test(other.utility.slice(kind.length + 1)))
      .filter((other) => !other.utility.includes("-opacity-"));
    const colour = colours.find((other) => other.variants === variants) ?? colours.find((other) => !other.variants);
    return colour
      ? `the opacity after the colour: ${variants}${colour.utility}/${amount}${mark}`
      : `the opacity after the colour, as in ${variants}${kind}-black/${amount}${mark}`;
  }
  const renamed = (TRACKS.test(utility) && !BARE_VARIABLE.test(utility) ? withoutOuterCommas(utility) : utility)
    .replace(BARE_VARIABLE, "$1-($2)$3")
    .replace(/^((?:backdrop-)?blur)-0$/, "$1-none")
    .replace(
      /^-order-(first|last|none)$/,
      (_, end) => `order-${{ first: "last", last: "first" }[end as string] ?? end}`,
    );
  return renamed === utility ? undefined : variants + renamed + mark;
}

const CLASS_PROPS = ["class", "className"];

const deadClassesIn = perFile((file) => {
  const parsed = parseCompiled(file);
  const found: { word: string; replacement: string; line: number; isCertain: boolean }[] = [];
  if (!parsed) return found;
  fullAncestor(parsed.program, (node, _, ancestors) => {
    const text = node.type === "TemplateElement" ? node.value.raw : stringOf(node);
    if (!text || !MENTIONS.test(text)) return;
    const owners = ancestors.filter(({ type }) => type === "Property" || type.includes("Function")).map(nameOf);
    // Words on the page are no classes.
    if (owners.at(-1) === "children") return;
    const isCertain = CLASS_PROPS.includes(owners.at(-1) ?? "");
    const words = text.split(/\s+/).filter(({ length }) => length < 200);
    for (const word of new Set(words)) {
      const replacement = MENTIONS.test(word) && replacementOf(word, words);
      if (replacement) found.push({ word, replacement, line: parsed.placeOf(node).line, isCertain });
    }
  });
  return found.slice(0, MAX_PER_FILE);
}, MENTIONS);

/** An error only in a `class` attribute of a `capsule/*` app. A name that the app's own CSS defines is the app's own. */
export function scanForOldTailwind({ graph, compiled, texts }: GraphResult): Promise<Diagnostic[]> {
  const pace = new Pace();
  const own = new Map<string, boolean>();
  async function isOwn(word: string): Promise<boolean> {
    if (!own.has(word)) {
      own.set(
        word,
        texts.values().some((text) => text.includes(`.${word}`)),
      );
      await pace.spend(texts.values().reduce((ms, { length }) => ms + length / 1_000_000, 0));
    }
    return Boolean(own.get(word));
  }
  return inEachFile(compiled, async (file, path) => {
    const text = texts.get(path) ?? "";
    const found: Omit<Diagnostic, "path">[] = [];
    for (const { word, replacement, line, isCertain } of await deadClassesIn(file)) {
      if (await isOwn(word)) continue;
      const offset = text.indexOf(word, text.split("\n", line - 1).join("\n").length);
      found.push({
        ...(offset < 0 ? { line, column: 1 } : positionAt(text, offset)),
        severity: isCertain && graph.dialect === "capsule" ? "error" : "warning",
        code: "tailwind",
        message: `${word} is from Tailwind 3, and does nothing in 4. Write ${replacement}`,
      });
      await pace.spend(text.length / 200_000);
    }
    return found;
  });
}

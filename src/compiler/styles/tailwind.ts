import { LRUCache } from "lru-cache";
import { compile } from "tailwindcss";
import { TAILWIND_CSS } from "../../generated/tailwind.ts";
import { sha256Hex } from "../../lib/digest.ts";
import { droppable } from "../../lib/memory.ts";
import { Pace } from "../../lib/pace.ts";
import type { Asset, SourceTree } from "../../protocol/capsule.ts";
import type { Diagnostic } from "../../protocol/diagnostics.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { Contents, GraphResult } from "../graph.ts";
import { isScript, STYLES_ENTRY } from "../layout.ts";
import { positionAt, SourceError } from "../text.ts";
import { candidatesIn } from "./candidates.ts";
import { type Place, type Sheet, Sheets } from "./sheets.ts";

/** Tailwind cannot pause, so it is given this many at a time. */
const BATCH = 4000;
const CANDIDATES_PER_MS = 200;
const CHARACTERS_PER_MS = 5000;
const MAX_SHEET_CHARACTERS = 1_500_000;

const TYPOGRAPHY = "@tailwindcss/typography";

const BY_CLASS = "@custom-variant dark (&:where(.dark, .dark *));";
const BY_CLASS_OR_SYSTEM =
  "@custom-variant dark { &:where(.dark, .dark *) { @slot; } @media (prefers-color-scheme: dark) { &:where(:not(.light, .light *)) { @slot; } } }";

/** An app with a switch of its own must be able to turn dark off on a dark computer. Any other follows the computer. */
const setsDarkClass = (texts: string[]) =>
  texts.some((text) => /(?:\bclassList\.\w+\([^)]{0,80}|\bclass(?:Name)?=\{[^}]{0,200})["'`]dark["'` ]/.test(text)) ||
  (texts.some((text) => /["'`]dark["'`]/.test(text)) &&
    texts.some((text) => /documentElement\b/.test(text) && /\.class(?:List|Name)\b/.test(text)));

interface Compiled {
  css: string;
  assets: Sheet["assets"];
}

export interface Styles {
  css: string;
  assets: Asset[];
  contents: Contents;
  diagnostics: Diagnostic[];
}

const compiled = droppable(
  new LRUCache<string, Compiled>({ max: 10, maxSize: 2_000_000, sizeCalculation: ({ css }) => css.length + 100 }),
);

async function loadModule(id: string, base: string, kind: string) {
  if (id === TYPOGRAPHY) return { path: id, base, module: (await import("@tailwindcss/typography")).default };
  throw new Error(
    kind === "config"
      ? `@config "${id}" cannot be used. Put the theme in @theme`
      : `The plugin "${id}" cannot be used. Only ${TYPOGRAPHY} can, and any package that is plain CSS`,
  );
}

/** Tailwind gives a place only for bad syntax. For the rest, its message quotes what to look for. */
function placed(error: unknown, texts: Map<string, string>, fallback: string): SourceError {
  if (error instanceof SourceError) return error;
  const message = messageOf(error).replace(/\s*Are you using CSS modules.*/s, "");
  const [, path = "", line, column, rest = ""] = /^(.+?):(\d+):(\d+): (.*)/s.exec(message) ?? [];
  if (texts.has(path)) return new SourceError(path, rest, { line: Number(line), column: Number(column) });
  const quoted = /[`"]([^`"]+)[`"]|npm install (\S+)/.exec(message)?.slice(1).join("") ?? "\0";
  const [holder = fallback, text = ""] = [...texts].find(([, text]) => text.includes(quoted)) ?? [];
  return new SourceError(holder, message, positionAt(text, Math.max(0, text.indexOf(quoted))));
}

async function run(sheets: Sheets, head: string, entries: Place[], candidates: string[]): Promise<Compiled> {
  const pace = new Pace();
  const read = new Map<string, Sheet | undefined>();
  const ownTexts = new Map<string, string>();
  let characters = 0;
  async function loadStylesheet(id: string, base: string) {
    // Everything is compiled together, so Tailwind and each sheet are needed once.
    const nothing = { path: id, base, content: "" };
    if (/^tailwindcss(?:\/|$)/.test(id)) return nothing;
    const place = (base === "" && entries[Number(id)]) || (await sheets.find(JSON.parse(base), id));
    const key = JSON.stringify({ location: place.location, path: place.path });
    if (read.has(key)) return nothing;
    read.set(key, undefined);
    const sheet = await sheets.read(place);
    read.set(key, sheet);
    if (!place.location) ownTexts.set(place.path, sheet.text);
    characters += sheet.text.length;
    if (characters > MAX_SHEET_CHARACTERS) throw new Error("An app's style sheets hold at most 1.5 MB together");
    await pace.spend(sheet.text.length / CHARACTERS_PER_MS);
    return { path: place.path, base: key, content: sheet.text.replace(/@tailwind\s+\w+;/g, "") };
  }
  try {
    const entry = [TAILWIND_CSS, head, ...entries.map((_, at) => `@import "${at}";`)].join("\n");
    const from = entries.length > 0 ? "entry.css" : undefined;
    // A compiler remembers each candidate that it has seen, so none is used twice, and its last sheet has them all.
    const compiler = await compile(entry, { from, base: "", loadStylesheet, loadModule });
    for (let start = 0; ; start += BATCH) {
      const batch = candidates.slice(start, start + BATCH);
      const css = compiler.build(batch);
      await pace.spend(batch.length / CANDIDATES_PER_MS + css.length / CHARACTERS_PER_MS);
      if (start + BATCH < candidates.length) continue;
      const all = [...read].sort(([a], [b]) => (a < b ? -1 : 1)).flatMap(([, sheet]) => sheet ?? []);
      return {
        css: [...all.flatMap(({ outside }) => outside), css].join("\n"),
        assets: all.flatMap(({ assets }) => assets),
      };
    }
  } catch (error) {
    if (entries.length === 0) throw error;
    throw placed(error, ownTexts, ownTexts.keys().next().value ?? STYLES_ENTRY);
  }
}

/** One sheet: Tailwind for the classes in the client's sources, the sheets that it imports, and client/styles.css. */
export async function compileStyles(source: SourceTree, root: string, client: GraphResult): Promise<Styles> {
  const texts = [...client.texts.values()];
  const candidates = await candidatesIn(texts);
  const hasProse = client.graph.dialect === "capsule" && candidates.some((word) => /(?:^|:)prose$/.test(word));
  const dark = setsDarkClass(texts) ? BY_CLASS : BY_CLASS_OR_SYSTEM;
  const head = `${dark}${hasProse ? `@plugin "${TYPOGRAPHY}";` : ""}`;
  const sheets = new Sheets(source, root);

  async function stylesOf(entries: Place[]): Promise<Styles> {
    const others = entries.length > 0 && [
      root,
      [...source.files].filter(([path]) => !isScript(path) || /package(?:-lock)?\.json$/.test(path)),
    ];
    const key = sha256Hex(JSON.stringify([candidates.join(" "), head, entries, others]));
    const { css, assets } = compiled.get(key) ?? (await run(sheets, head, entries, candidates));
    compiled.set(key, { css, assets });
    const contents: Contents = new Map(assets.map(({ hash, from }) => [hash, () => sheets.bytesAt(from)]));
    return { css, assets: assets.map(({ from: _, ...asset }) => asset), contents, diagnostics: [] };
  }

  const main = root + STYLES_ENTRY;
  const isImplied = source.files.has(main) && !client.sheets.some(({ path, location }) => !location && path === main);
  try {
    return await stylesOf([...client.sheets, ...(isImplied ? [{ path: main }] : [])]);
  } catch (error) {
    if (!(error instanceof SourceError)) throw error;
    // Lakebed itself never reads the file, so an app that was written for it may hold anything there.
    const isTolerated = isImplied && client.sheets.length === 0 && client.graph.dialect === "lakebed";
    const severity = isTolerated ? "warning" : "error";
    return { ...(await stylesOf([])), diagnostics: [{ ...error.diagnostic, severity, code: "css" }] };
  }
}

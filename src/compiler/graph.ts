import { sha256Hex } from "../lib/digest.ts";
import { Pace } from "../lib/pace.ts";
import {
  type Asset,
  type CompiledModule,
  MODULE_PREFIX,
  type ModuleGraph,
  type SourceTree,
} from "../protocol/capsule.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { ALIASES, BARE_IMPORTS, type Dialect, SIGN_IN_MODULE, type Side } from "../protocol/sdk.ts";
import { defaultAsApp, missingApp } from "./app-export.ts";
import { assetAt, assetModule, EMPTY_MODULE } from "./assets.ts";
import { isAsset, isPathImport, isScript, resolveImport } from "./layout.ts";
import { askedBy, isPackageImport, linkImports } from "./package-imports.ts";
import type { Asked } from "./packages/asks.ts";
import { entryChunkName } from "./packages/chunks.ts";
import type { Problem } from "./packages/link.ts";
import { fileWithSignIn } from "./sign-in-rule.ts";
import type { Place } from "./styles/sheets.ts";
import { positionAt, readText, SourceError } from "./text.ts";
import { type Transformed, transformFile } from "./transform.ts";

export interface GraphResult {
  graph: ModuleGraph;
  diagnostics: Diagnostic[];
  /** Bare imports that this side does not have, by their entry in `diagnostics`. */
  packages: Map<Diagnostic, Omit<Problem, "refusal">>;
  /** The source of each script, by path. */
  texts: Map<string, string>;
  /** Each file as JavaScript, by path. */
  compiled: Map<string, Transformed>;
  /** The style sheets that it imports, in order. */
  sheets: Place[];
  assets: Asset[];
  /** Of its chunks and its assets. */
  contents: Contents;
}

/** Ways to read bytes, by their hash. */
export type Contents = Map<string, () => Promise<Uint8Array>>;

interface Unit extends Transformed {
  /** The same object for as long as the file's text is. */
  transformed: Transformed;
  /** The module that each specifier means. */
  targets: Map<string, string>;
  /** What it takes from packages, if it imports any. */
  asked?: Asked;
  /** A module to load before those that it imports. */
  first?: string;
  /** Code to add at its end. */
  last?: string;
}

/** Loading it gives every component React's habits, so a `capsule/*` client does that before anything else. */
const COMPAT = "preact/compat";

function refusalOf(side: Side, dialect: Dialect, specifier: string): string {
  if (specifier.startsWith("node:")) return `"${specifier}" is part of Node, which a capsule does not have`;
  if (side === "server")
    return `The server can import only "${dialect}/server", packages and its own files, not "${specifier}"`;
  if (side === "test")
    return `Cannot find "${specifier}". A test can import "${dialect}/testing", "vitest", "${dialect}/server", "${dialect}/client", "preact", packages and the capsule's own files`;
  const hint = BARE_IMPORTS.server.includes(specifier) ? ". For the server's types, write `import type`" : "";
  const react = dialect === "capsule" ? ', "react", "react-dom"' : "";
  return `The ${side} can import only "${dialect}/client", "preact", "preact/*"${react}, packages and its own files, not "${specifier}"${hint}`;
}

/** `export { SomeType } from` survives type stripping, so the module that declares the type needs a value to link to. */
function typePlaceholders(units: Map<string, Unit>, texts: Map<string, string>): Map<string, Set<string>> {
  const placeholders = new Map<string, Set<string>>();
  const seen = new Set<string>();
  function provide(module: string, name: string): void {
    const unit = units.get(module);
    if (!unit || unit.exports.includes(name) || seen.has(`${module} ${name}`)) return;
    seen.add(`${module} ${name}`);
    const declared = new RegExp(`\\b(?:type|interface)\\s+(?:\\{[^}]*?\\b)?${name.replace(/\W/g, "\\$&")}\\b`);
    if (declared.test(texts.get(module.slice(MODULE_PREFIX.length)) ?? "")) {
      placeholders.set(module, (placeholders.get(module) ?? new Set<string>()).add(name));
    } else {
      for (const star of unit.reexports) if (star.name === "*") provide(unit.targets.get(star.from) ?? "", name);
    }
  }
  for (const { reexports, targets } of units.values()) {
    for (const { name, from } of reexports) if (name !== "*") provide(targets.get(from) ?? "", name);
  }
  return placeholders;
}

function exportsName(units: Map<string, Unit>, main: Unit, name: string): boolean {
  const reached = new Set([main]);
  for (const { exports, reexports, targets } of reached) {
    if (exports.includes(name)) return true;
    for (const star of reexports) {
      const next = star.name === "*" && units.get(targets.get(star.from) ?? "");
      if (next) reached.add(next);
    }
  }
  return false;
}

/** In the order in which their imports are met, since a later sheet wins. */
function sheetsOf(entry: string, units: Map<string, Unit>, ofPackages?: Map<string, Place[]>): Place[] {
  const sheets: Place[] = [];
  const seen = new Set<string>();
  const pending: [specifier: string, name: string][] = [["", entry]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [specifier, name] = next;
    if (seen.has(name)) continue;
    seen.add(name);
    const unit = units.get(name);
    sheets.push(...(unit ? [{ path: name.slice(MODULE_PREFIX.length) }] : (ofPackages?.get(specifier) ?? [])));
    pending.push(...[...(unit?.targets ?? [])].reverse());
  }
  return sheets.filter(({ path }) => path.endsWith(".css"));
}

/** Each file's last module, and what it was linked with. */
const lastLinked = new WeakMap<Transformed, { key: string; module: CompiledModule }>();

function link(name: string, unit: Unit, placeholders: Iterable<string> = []): CompiledModule {
  const { code, mappings, isStateless, imports, targets, transformed, asked, first, last = "" } = unit;
  const key = [name, first, last, ...targets, ...placeholders].join("\0");
  const known = lastLinked.get(transformed);
  if (known?.key === key) return known.module;
  const parts: string[] = [];
  let copied = 0;
  const imported = new Set(first ? [first] : []);
  const edits = imports.map(({ specifier, start, end, isDynamic }) => {
    const isLazy = isDynamic && isPackageImport(specifier);
    const target = isLazy ? entryChunkName(specifier, true) : targets.get(specifier);
    if (target) imported.add(target);
    return { start, end, text: JSON.stringify(target ?? specifier) };
  });
  for (const { start, end, text } of [...edits, ...(asked?.edits ?? [])].sort((a, b) => a.start - b.start)) {
    parts.push(code.slice(copied, start), text, code.slice(start, end).replace(/[^\n]/g, ""));
    copied = end;
  }
  let linked = [...parts, code.slice(copied), last].join("");
  if (first) linked = `import ${JSON.stringify(first)};${linked}`;
  for (const type of placeholders) linked += `\nlet __type_${type}; export { __type_${type} as ${type} };`;
  const module = {
    name,
    code: linked,
    hash: sha256Hex(linked),
    imports: [...imported],
    mappings,
    isStateless,
  };
  lastLinked.set(transformed, { key, module });
  return module;
}

/** Compiles an entry file and all that it reaches. */
export async function buildGraph(
  source: SourceTree,
  root: string,
  entry: string,
  side: Side,
  dialect: Dialect,
): Promise<GraphResult> {
  const units = new Map<string, Unit>();
  const texts = new Map<string, string>();
  const compiled = new Map<string, Transformed>();
  const diagnostics: Diagnostic[] = [];
  const packages: GraphResult["packages"] = new Map();
  const contents: Contents = new Map();
  const assets: Asset[] = [];
  const paths = new Set([entry]);
  const pace = new Pace();

  async function compile(path: string): Promise<Transformed> {
    const hash = source.files.get(path)?.hash;
    if (hash === undefined) throw new SourceError(path, "A capsule needs this file, and it is missing");
    if (path.endsWith(".css")) return { ...EMPTY_MODULE };
    if (isAsset(path)) {
      const asset = assetAt(source, root, path);
      assets.push(asset);
      contents.set(hash, () => source.read(path));
      return assetModule(asset);
    }
    texts.set(path, await readText(source, path));
    return transformFile(path, hash, texts.get(path) ?? "");
  }

  function targetOf(importer: string, specifier: string): string | { refusal: string } {
    if (isPackageImport(specifier)) return entryChunkName(specifier, false);
    if (!isPathImport(specifier)) {
      const name = ALIASES[dialect].get(specifier) ?? specifier;
      return BARE_IMPORTS[side].includes(name) ? name : { refusal: refusalOf(side, dialect, specifier) };
    }
    const path = resolveImport(source, root, importer, specifier);
    if (path === undefined) return { refusal: `Cannot find "${specifier}" in the capsule` };
    if (/\.(?:module\.css|s[ac]ss|less)$/.test(path))
      return {
        refusal: `"${specifier}" cannot be imported. Write plain CSS, which may nest, in a file that ends in .css alone`,
      };
    if (path.endsWith(".css") ? side === "server" : !isScript(path) && !isAsset(path)) {
      const kinds = "scripts, JSON, pictures, fonts and media can, and in the client CSS";
      return { refusal: `"${specifier}" cannot be imported: only ${kinds}. Any file in public/ is served as it is` };
    }
    paths.add(path);
    return MODULE_PREFIX + path;
  }

  for (const path of paths) {
    try {
      const transformed = await compile(path);
      compiled.set(path, transformed);
      const first = path === entry && side === "client" && dialect === "capsule" ? COMPAT : undefined;
      const hasPackages = transformed.imports.some(({ specifier }) => isPackageImport(specifier));
      const asked = hasPackages ? await askedBy(transformed) : undefined;
      const unit = { ...transformed, transformed, asked, first, targets: new Map<string, string>() };
      units.set(MODULE_PREFIX + path, unit);
      await pace.spend(0.01 * (1 + unit.imports.length));
      for (const specifier of new Set(unit.imports.map((site) => site.specifier))) {
        const target = targetOf(path, specifier);
        if (typeof target === "string") {
          unit.targets.set(specifier, target);
          continue;
        }
        const refused = importDiagnostic(path, texts.get(path) ?? "", specifier, target.refusal);
        diagnostics.push(refused);
        if (!isPathImport(specifier)) packages.set(refused, { specifier, cause: "missing" });
        await pace.spend(unit.code.length / 100_000);
      }
    } catch (error) {
      if (!(error instanceof SourceError)) throw error;
      diagnostics.push(error.diagnostic);
    }
  }

  const askers = [...units].flatMap(([name, { asked }]) =>
    asked ? [{ ...asked, path: name.slice(MODULE_PREFIX.length) }] : [],
  );
  const linked = askers.length > 0 ? await linkImports(source, root, side, askers) : undefined;
  const chunks = linked?.chunks ?? [];
  assets.push(...(linked?.assets ?? []));
  for (const [hash, read] of linked?.contents ?? []) contents.set(hash, read);
  for (const problem of linked?.problems ?? []) {
    const { specifier, name, refusal } = problem;
    for (const { path, asks } of askers) {
      if (!asks.some((ask) => ask.specifier === specifier && ask.name === (name ?? ask.name))) continue;
      const refused = importDiagnostic(path, texts.get(path) ?? "", specifier, refusal, name);
      diagnostics.push(refused);
      packages.set(refused, problem);
    }
  }

  const main = units.get(MODULE_PREFIX + entry);
  if (main?.first && fileWithSignIn(compiled) !== undefined) main.first = SIGN_IN_MODULE;
  // A file that is missing or broken may be the one that has it.
  if (main && side === "client" && diagnostics.length === 0 && !exportsName(units, main, "App")) {
    if (dialect === "capsule" && main.exports.includes("default")) main.last = defaultAsApp(MODULE_PREFIX + entry);
    else diagnostics.push({ ...missingApp(entry, texts.get(entry) ?? "", dialect).diagnostic, code: "entry" });
  }

  const sheets = sheetsOf(MODULE_PREFIX + entry, units, linked?.resources);
  for (const [name, transformed] of linked?.modules ?? [])
    units.set(name, { ...transformed, transformed, targets: new Map() });
  const placeholders = typePlaceholders(units, texts);
  const modules = [...units].map(([name, unit]) => link(name, unit, placeholders.get(name)));
  const parts = [...modules, ...chunks].map((module) => `${module.name}\0${module.hash}`);
  // A `lakebed/*` app keeps the hash that it had before there were dialects.
  const hash = sha256Hex([...parts, ...(dialect === "lakebed" ? [] : [dialect])].join("\0"));
  const graph = { entry: MODULE_PREFIX + entry, modules, ...(chunks.length > 0 && { chunks }), dialect, hash };
  return { graph, diagnostics, packages, texts, compiled, sheets, assets, contents };
}

/** At the specifier, or at `name` among what is imported from it. */
export function importDiagnostic(
  path: string,
  text: string,
  specifier: string,
  message: string,
  name?: string,
): Diagnostic {
  const quoted = `["'\`]${specifier.replace(/\W/g, "\\$&")}["'\`]`;
  const escaped = name?.replace(/\W/g, "\\$&");
  const atName = name ? text.search(new RegExp(`(?<=[{,\\s])${escaped}(?![\\w$])[^{}]*\\}\\s*from\\s*${quoted}`)) : -1;
  const offset = atName >= 0 ? atName : text.search(new RegExp(`(?<=\\b(?:from|import)[\\s(]*)${quoted}`));
  return { path, ...positionAt(text, Math.max(0, offset)), severity: "error", code: "import", message };
}

import { LRUCache } from "lru-cache";
import { droppable, type Lease, MIB } from "../../lib/memory.ts";
import { Pace } from "../../lib/pace.ts";
import { MODULE_PREFIX } from "../../protocol/capsule.ts";
import type { PackageTree } from "../../protocol/packages.ts";
import { BARE_IMPORTS, PREACT_MODULES, type Side } from "../../protocol/sdk.ts";
import { isAsset, isPathImport } from "../layout.ts";
import { manifestOf } from "./manifest.ts";
import { endingOf, NEEDS_DOCUMENT } from "./mends.ts";
import { reactModuleOf } from "./react.ts";
import { BROWSER, type Conditions, type PackageFile, type Refusal, resolvePackageImport, WORKER } from "./resolve.ts";
import { readScript, type Script } from "./script.ts";

const MAX_FILE_BYTES = 6 * MIB;
/** Of one side of one app, once comments and white space are gone. */
const MAX_READ_BYTES = 16 * MIB;

/** A module that can be linked. */
export interface Source {
  /** The same in every build. */
  id: string;
  script: Script;
  hasEffects: boolean;
  file?: PackageFile;
  /** The module outside the chunks that it stands for: one of the SDK's, or an asset's URL. */
  outside?: string;
  /** Its file is a stylesheet or an asset, and no script. */
  isResource?: boolean;
}

export type Found = Source | Refusal;

/** The packages are too large, which ends the whole of the linking. */
export class TooLarge extends Error {}

const weightOf = ({ parts, imports, exports }: Script) =>
  parts.reduce((sum, { code, uses }) => sum + code.length + 8 * uses.length + 200, 600) +
  150 * (imports.size + exports.size);

const scripts = droppable(new LRUCache<string, Script>({ maxSize: 6 * MIB, sizeCalculation: weightOf }));

function globOf(pattern: string): RegExp {
  const path = pattern.includes("/") ? pattern.replace(/^\.\//, "") : `**/${pattern}`;
  const signs: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
  const expand = (sign: string) =>
    signs[sign] ?? (sign.length > 1 ? `(?:${sign.slice(1, -1).replaceAll(",", "|")})` : `\\${sign}`);
  return new RegExp(`^${path.replace(/\*\*\/?|\{[\w.,-]*\}|\W/g, expand)}$`);
}

async function hasEffects({ pkg, path }: PackageFile): Promise<boolean> {
  if (path.endsWith(".css")) return true;
  const { sideEffects = true } = await manifestOf(pkg);
  return typeof sideEffects === "boolean" ? sideEffects : sideEffects.some((pattern) => globOf(pattern).test(path));
}

const unreadable = ({ pkg, path }: PackageFile, reason: string): Refusal => ({
  refusal: `${pkg.name} ${pkg.version} cannot be used, because of its file ${path}. ${reason}`,
  cause: "missing",
});

function remembered<T>(known: Map<string, T>, key: string, make: () => T): T {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}

/** Finds and reads the modules of one piece of linking, each once. */
export class Loader {
  readonly #tree: PackageTree;
  readonly #side: Side;
  readonly #lease: Lease;
  readonly #pace = new Pace();
  readonly #found = new Map<string, Promise<Found>>();
  readonly #sources = new Map<string, Promise<Found>>();
  #weight = 0;

  constructor(tree: PackageTree, side: Side, lease: Lease) {
    this.#tree = tree;
    this.#side = side;
    this.#lease = lease;
  }

  /** What a specifier means in a module, or without `from` in the app's own files. */
  find(from: Source | undefined, specifier: string, isRequire = false): Promise<Found> {
    const key = `${from?.id} ${isRequire} ${specifier}`;
    return remembered(this.#found, key, () => this.#find(from?.file, specifier, isRequire));
  }

  /** The same, for a module that must run even when nothing is taken from it. Any other is not even read. */
  async findEffects(from: Source, specifier: string): Promise<Found | undefined> {
    if (reactModuleOf(specifier)) return undefined;
    if (PREACT_MODULES.includes(specifier)) return this.find(from, specifier);
    const { file, script } = from;
    const isPlain = file && isPathImport(specifier) && /\.[cm]?js$/.test(specifier);
    if (isPlain && (await manifestOf(file.pkg)).sideEffects === false) return undefined;
    const found = await resolvePackageImport(this.#tree, file, specifier, this.#conditionsFor(specifier));
    await this.#pace.spend(0.03);
    if ("pkg" in found) return (await hasEffects(found)) ? this.find(from, specifier) : undefined;
    // A module of Node's matters only to the parts that use it.
    const isUsed = [...script.imports.values()].some((imported) => imported.specifier === specifier);
    return found.cause === "blank" || (found.cause === "node" && isUsed) ? undefined : found;
  }

  #conditionsFor(specifier: string): Conditions {
    return this.#side === "client" && specifier !== NEEDS_DOCUMENT ? BROWSER : WORKER;
  }

  #virtual(id: string, code: string, outside?: string): Promise<Found> {
    return remembered(this.#sources, id, async () => ({ id, script: readScript(code), hasEffects: false, outside }));
  }

  async #find(from: PackageFile | undefined, specifier: string, isRequire: boolean): Promise<Found> {
    const react = reactModuleOf(specifier);
    if (react || PREACT_MODULES.includes(specifier)) {
      if (BARE_IMPORTS[this.#side].includes("preact"))
        return this.#virtual(`:${react?.name ?? specifier}`, react?.code ?? "", react ? undefined : specifier);
      return { refusal: `${from?.pkg.name ?? "It"} needs "${specifier}", which only the client has`, cause: "missing" };
    }
    const conditions = this.#conditionsFor(specifier);
    if (!isRequire) return this.#resolve(from, specifier, conditions);
    const forRequire = conditions.map((name) => (name === "import" ? "require" : name));
    const common = await this.#resolve(from, specifier, forRequire);
    if (isPathImport(specifier) || !("script" in common)) return common;
    // Two copies of a package would each have their own state and classes. So `require` gets the one that `import` gets,
    // unless it expects another shape: `module.exports` in place of a default export.
    const module = await this.#resolve(from, specifier, conditions);
    if (!("script" in module) || module.script.isCommon) return common;
    return common.script.isMarked || !module.script.exports.has("default") ? module : common;
  }

  async #resolve(from: PackageFile | undefined, specifier: string, conditions: Conditions): Promise<Found> {
    const file = await resolvePackageImport(this.#tree, from, specifier, conditions);
    await this.#pace.spend(0.03);
    if ("refusal" in file) return file.cause === "blank" ? this.#virtual(":blank", "") : file;
    const id = `${file.pkg.location.replace(/^node_modules\//, "")}/${file.path}`;
    return remembered(this.#sources, id, () => this.#load(id, file));
  }

  async #load(id: string, file: PackageFile): Promise<Found> {
    const { pkg, path } = file;
    if (isAsset(path) || path.endsWith(".css")) {
      const outside = isAsset(path) ? `${MODULE_PREFIX}${pkg.location}/${path}` : undefined;
      return { id, file, script: readScript(""), hasEffects: !outside, isResource: true, outside };
    }
    if (/\.(?:[cm]?ts|[jt]sx|s[ac]ss|less|vue|svelte|html)$/.test(path))
      return unreadable(file, "Only JavaScript, JSON, CSS and assets can be imported from a package");
    const size = pkg.files.get(path) ?? 0;
    if (size > MAX_FILE_BYTES) return unreadable(file, `It is over ${MAX_FILE_BYTES / MIB} MB`);
    const ending = endingOf(pkg.name, pkg.version, path);
    // All projects share the cache, and a lock file may give a tarball any name.
    const key = `${pkg.integrity} ${ending.length} ${path}`;
    let script = scripts.get(key);
    if (!script) {
      const bytes = await pkg.read(path);
      // The text, its tokens and what is printed of them.
      this.#lease.resize(this.#weight + 8 * size);
      const text = new TextDecoder().decode(bytes);
      try {
        const json = path.endsWith(".json") && JSON.stringify(JSON.stringify(JSON.parse(text)));
        script = readScript(json ? `module.exports=JSON.parse(${json})` : text + ending);
      } catch (error) {
        if (error instanceof SyntaxError || error instanceof RangeError) return unreadable(file, error.message);
        throw error;
      }
      scripts.set(key, script);
      await this.#pace.spend(0.1 + size / 10_000);
    }
    this.#weight += weightOf(script);
    if (this.#weight > MAX_READ_BYTES)
      throw new TooLarge(
        `Linking would read over ${MAX_READ_BYTES / MIB} MB of packages' code, and stopped in ${pkg.name}`,
      );
    return { id, file, script, hasEffects: (await hasEffects(file)) || (await this.#importsEffects(file, script)) };
  }

  /**
   * A file that only passes names on would be left out, and with it a stylesheet or a set-up that it imports. So it stays if it
   * imports one of its package's files for its effects, or passes names on from a file that says it has effects.
   */
  async #importsEffects(file: PackageFile, { bare, stars, requests, parts }: Script): Promise<boolean> {
    const hasList = Array.isArray((await manifestOf(file.pkg)).sideEffects);
    for (const specifier of new Set(parts.length === 0 ? requests : [...bare, ...stars])) {
      const isOwn = isPathImport(specifier);
      const isSetUp = isOwn && bare.includes(specifier);
      if ((isOwn && !hasList && !isSetUp) || reactModuleOf(specifier) || PREACT_MODULES.includes(specifier)) continue;
      const found = await resolvePackageImport(this.#tree, file, specifier, this.#conditionsFor(specifier));
      await this.#pace.spend(0.03);
      if (!("pkg" in found) || !(await hasEffects(found))) continue;
      if (isSetUp || found.path.endsWith(".css") || (await manifestOf(found.pkg)).sideEffects) return true;
    }
    return false;
  }
}

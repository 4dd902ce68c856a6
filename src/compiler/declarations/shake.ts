// Keeps those of packages' declarations that some names lead to.
import { Pace } from "../../lib/pace.ts";
import type { PackageTree } from "../../protocol/packages.ts";
import { ALIASES, PREACT_MODULES } from "../../protocol/sdk.ts";
import type { PackageFile } from "../packages/resolve.ts";
import { PACKAGE_PREFIX } from "../type-check.ts";
import { findDeclarations } from "./find.ts";
import { membersUsed } from "./import-clause.ts";
import { readStatements, type Source, type Statements } from "./statements.ts";

const CHARACTERS_PER_MS = 10_000;
/** Without comments and indents. The checker's trees for that much take about 18 MiB. */
const MAX_KEPT_CHARACTERS = 900_000;
/** The same, of all the files that are looked at. */
export const MAX_READ_CHARACTERS = 4_000_000;
const MAX_FILE_BYTES = 6_000_000;
const MAX_ALIKE = 20;

const labelOf = ({ pkg, path }: PackageFile) => `${pkg.location.slice("node_modules/".length)}/${path}`;

/** Where a statement names another file, and the member that it takes of it. */
const SPECIFIER =
  /(?<=\b(?:import|require)\(\s*|\b(?:import|from)\s*|^declare module\s*)["']([^"'\n]+)["'](?=\)\.([\w$]+)|)/g;
const ADDS_TO_OTHERS = /^declare (?:module|global)\b/;

/** A copy that lies inside another package is named for itself too, since messages show the start of this. */
export const nameOf = ({ pkg, path }: PackageFile): string =>
  `${pkg.name}/${pkg.location.replace(/node_modules\//g, "").replaceAll("/", "+")}/${path.replace(/\.d\.([cm]?)ts$/, "+$1")}`;

interface Kept {
  file: PackageFile;
  statements: Statements;
  locals: Set<string>;
  exports: Set<string>;
  /** What each specifier becomes. */
  targets: Map<string, Kept | string | undefined>;
  isUsed: boolean;
}

export class OverBudget extends Error {}

export class Shaker {
  readonly #tree: PackageTree;
  readonly #files = new Map<string, Kept>();
  readonly #done = new Set<string>();
  readonly #pace = new Pace();
  #keptCharacters = 0;
  #readCharacters = 0;

  constructor(tree: PackageTree) {
    this.#tree = tree;
  }

  /** A file, or the specifier of one of the SDK's modules. */
  async find(from: PackageFile | undefined, specifier: string): Promise<Kept | string | undefined> {
    if (ALIASES.capsule.has(specifier)) return PACKAGE_PREFIX + specifier;
    if (PREACT_MODULES.some((name) => name === specifier)) return specifier;
    const file = await findDeclarations(this.#tree, from, specifier);
    return file && (this.#files.get(labelOf(file)) ?? this.#open(file));
  }

  async #open(file: PackageFile): Promise<Kept> {
    if ((file.pkg.files.get(file.path) ?? 0) > MAX_FILE_BYTES) throw new OverBudget();
    const statements = await readStatements(file);
    this.#readCharacters += statements.size;
    if (this.#readCharacters > MAX_READ_CHARACTERS) throw new OverBudget();
    const kept: Kept = { file, statements, locals: new Set(), exports: new Set(), targets: new Map(), isUsed: false };
    this.#files.set(labelOf(file), kept);
    return kept;
  }

  async #target(kept: Kept, specifier: string): Promise<Kept | undefined> {
    if (!kept.targets.has(specifier)) kept.targets.set(specifier, await this.find(kept.file, specifier));
    const target = kept.targets.get(specifier);
    return typeof target === "object" ? target : undefined;
  }

  #isNew(kept: Kept, ...what: unknown[]): boolean {
    const key = `${labelOf(kept.file)} ${what.join(" ")}`;
    return this.#done.size < this.#done.add(key).size;
  }

  async #has(kept: Kept, name: string, seen = new Set<Kept>()): Promise<boolean> {
    const { exports, declarations, hasExportList } = kept.statements;
    if (exports.has(name) || declarations.get(name)?.some((text) => !hasExportList || text.startsWith("export")))
      return true;
    return seen.size < seen.add(kept).size && (await this.#starWith(kept, name, seen)) !== undefined;
  }

  async #starWith(kept: Kept, name: string, seen?: Set<Kept>): Promise<Kept | undefined> {
    const { stars } = kept.statements;
    for (const specifier of new Set([...stars.filter((each) => each.includes(name)), ...stars])) {
      const star = await this.#target(kept, specifier);
      await this.#pace.spend(0.005);
      if (star && (await this.#has(star, name, seen))) return star;
    }
    return undefined;
  }

  /** Keeps what acts without being named. */
  async use(kept: Kept): Promise<void> {
    if (kept.isUsed) return;
    kept.isUsed = true;
    const { declarations, references, always, isModule } = kept.statements;
    for (const statement of always) await this.#follow(kept, statement);
    for (const local of isModule ? [] : declarations.keys()) await this.#keepLocal(kept, local);
    for (const from of references) await this.#keepSource(kept, { name: "*", from }, []);
    await this.#useAdditions(kept);
  }

  /** A file behind `export *` may add to another's types, though no name leads to it. */
  async #useAdditions(kept: Kept): Promise<void> {
    for (const specifier of this.#isNew(kept, "additions") ? kept.statements.stars : []) {
      const star = await this.#target(kept, specifier);
      await this.#pace.spend(0.02);
      if (star?.statements.always.some((statement) => ADDS_TO_OTHERS.test(statement))) await this.use(star);
      else if (star) await this.#useAdditions(star);
    }
  }

  /** Keeps what a file exports under a name. `members` are those that are used of it, should it be a namespace. */
  async keep(kept: Kept, name: string, members?: string[]): Promise<void> {
    if (!this.#isNew(kept, "export", name, members)) return;
    const { exports, declarations, stars, always } = kept.statements;
    await this.use(kept);
    const hasDefault =
      exports.has("default") || always.some((statement) => /^export\s*(?:=|default\b)/.test(statement));
    // Without a default export, the default import is the whole module.
    if (name === "*" || (name === "default" && !hasDefault)) {
      for (const member of members ?? [...exports.keys(), ...declarations.keys()]) await this.keep(kept, member);
      for (const from of members ? [] : stars) await this.#keepSource(kept, { name: "*", from });
      return;
    }
    const listed = exports.get(name);
    if (listed) kept.exports.add(name);
    if (listed || declarations.has(name)) await this.#keepSource(kept, listed ?? { name }, members);
    const star = !listed && (await this.#starWith(kept, name));
    if (star) await this.keep(star, name, members);
  }

  /** For a name that the file lacks, keeps those that start as it does, so that the checker can suggest one. */
  async keepAlike(kept: Kept, name: string): Promise<void> {
    if (/^(?:\*|default)$/.test(name) || (await this.#has(kept, name))) return;
    const lower = name.toLowerCase();
    const sharedWith = (other: string) => [...lower, ""].findIndex((letter, at) => letter !== other[at]?.toLowerCase());
    const names = [...kept.statements.exports.keys(), ...kept.statements.declarations.keys()];
    const alike = new Set(names.filter((other) => Math.abs(other.length - name.length) < 3 && sharedWith(other) > 1));
    for (const other of [...alike].sort((a, b) => sharedWith(b) - sharedWith(a)).slice(0, MAX_ALIKE))
      await this.keep(kept, other);
  }

  async #keepSource(kept: Kept, { name, from }: Source, members?: string[]): Promise<void> {
    if (from === undefined) return this.#keepLocal(kept, name, members);
    const target = await this.#target(kept, from);
    if (target) await this.keep(target, name, members);
  }

  async #keepLocal(kept: Kept, local: string, members?: string[]): Promise<void> {
    const { imports, declarations } = kept.statements;
    const isFirst = kept.locals.size < kept.locals.add(local).size;
    const imported = imports.get(local);
    if (imported) await this.#keepSource(kept, imported, members);
    for (const statement of isFirst ? (declarations.get(local) ?? []) : []) await this.#follow(kept, statement);
  }

  async #follow(kept: Kept, statement: string): Promise<void> {
    this.#keptCharacters += statement.length;
    if (this.#keptCharacters > MAX_KEPT_CHARACTERS) throw new OverBudget();
    await this.#pace.spend(0.01 + statement.length / CHARACTERS_PER_MS);
    const { imports, declarations } = kept.statements;
    for (const word of new Set(statement.match(/(?<![\w$]|[^.]\.)[A-Za-z_$][\w$]*/g))) {
      if (imports.has(word)) await this.#keepLocal(kept, word, membersUsed(statement, word));
      else if (declarations.has(word)) await this.#keepLocal(kept, word);
    }
    for (const { 1: from, 2: member, index } of statement.matchAll(SPECIFIER)) {
      const isWhole = !member && !/^(?:declare module|import)\s*$/.test(statement.slice(0, Math.min(index, 20)));
      await this.#keepSource(kept, { name: "*", from }, isWhole ? undefined : member ? [member] : []);
    }
  }

  /** Each file that is used, by its name. They import one another by those names. */
  texts(): Map<string, string> {
    const used = this.#files.values().filter(({ isUsed }) => isUsed);
    return new Map(used.map((kept) => [nameOf(kept.file), textOf(kept)]));
  }
}

function textOf({ statements, locals, exports, targets }: Kept): string {
  function quoted(specifier: string): string {
    const target = targets.get(specifier) ?? specifier;
    if (typeof target === "string") return JSON.stringify(target);
    // A file that is no module declares modules by their names.
    return JSON.stringify(target.statements.isModule ? PACKAGE_PREFIX + nameOf(target.file) : specifier);
  }
  const listed = (keyword: string, { name, from }: Source, as: string) =>
    `${keyword}${name === "*" ? `*as ${as} ` : `{${name} as ${as}}`}${from ? `from${quoted(from)}` : ""};`;
  const isUsed = (target: Kept | string | undefined) => typeof target === "string" || target?.isUsed;
  const declared = [...statements.declarations].flatMap(([name, texts]) => (locals.has(name) ? texts : []));
  const lines = [
    ...[...statements.imports].flatMap(([local, source]) => (locals.has(local) ? listed("import", source, local) : [])),
    ...[...declared, ...statements.always].map((text) => text.replace(SPECIFIER, (_, specifier) => quoted(specifier))),
    ...[...statements.exports].flatMap(([name, source]) => (exports.has(name) ? listed("export", source, name) : [])),
    ...statements.stars.flatMap((from) => (isUsed(targets.get(from)) ? `export*from${quoted(from)};` : [])),
  ];
  if (statements.hasExportList) lines.push("export{};");
  // It must stay a module, and an export list would hide what it exports without saying so.
  else if (statements.isModule && !lines.some((line) => /^(?:import|export)\b/.test(line)))
    lines.push('import"preact";');
  return lines.join("\n");
}

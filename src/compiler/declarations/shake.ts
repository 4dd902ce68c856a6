// Keeps those of packages' declarations that some names lead to.
import { Pace } from "../../lib/pace.ts";
import type { PackageTree } from "../../protocol/packages.ts";
import { ALIASES, PREACT_MODULES } from "../../protocol/sdk.ts";
import { isPathImport } from "../layout.ts";
import { isPackageImport } from "../package-imports.ts";
import { isNodeModule, type PackageFile, packageNameOf, resolvePackageImport } from "../packages/resolve.ts";
import { membersUsed } from "./import-clause.ts";
import { readStatements, type Source, type Statements } from "./statements.ts";

const CHARACTERS_PER_MS = 10_000;

const TYPES = ["types", "import", "browser"];

const labelOf = ({ pkg, path }: PackageFile) => `${pkg.location.slice("node_modules/".length)}/${path}`;
const typesPackageOf = (name: string) => `@types/${name.replace(/^@(.*)\//, "$1__")}`;

/** Where a statement names another file, and the member that it takes of it. */
const SPECIFIER = /(?<=\b(?:import|require)\(|^import\s*|^declare module\s*)["']([^"']+)["'](?=\)\.([\w$]+)|)/g;

export const flatNameOf = (file: PackageFile): string =>
  labelOf(file)
    .replace(/\.d\.([cm]?)ts$/, "$1")
    .replace(/[^\w@-]/g, "+");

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
  #left: number;

  constructor(tree: PackageTree, maxCharacters: number) {
    this.#tree = tree;
    this.#left = maxCharacters;
  }

  /** A file, or the name of one of the SDK's modules. */
  async find(from: PackageFile | undefined, specifier: string): Promise<Kept | string | undefined> {
    const provided = ALIASES.capsule.get(specifier) ?? PREACT_MODULES.find((name) => name === specifier);
    if (provided) return provided;
    const name = packageNameOf(specifier);
    const others = isPathImport(specifier) ? [] : [typesPackageOf(name) + specifier.slice(name.length)];
    const isWanted = isPathImport(specifier) || (isPackageImport(specifier) && !isNodeModule(specifier));
    for (const each of isWanted ? [specifier, ...others] : []) {
      const found = await resolvePackageImport(this.#tree, from, each, TYPES);
      if (!("pkg" in found)) continue;
      const parts = { locals: new Set<string>(), exports: new Set<string>(), targets: new Map(), isUsed: false };
      const kept = this.#files.get(labelOf(found)) ?? {
        file: found,
        statements: await readStatements(found),
        ...parts,
      };
      this.#files.set(labelOf(found), kept);
      return kept;
    }
    return undefined;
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

  /** Keeps what a file exports under a name. `members` are those that are used of it, should it be a namespace. */
  async keep(kept: Kept, name: string, members?: string[]): Promise<void> {
    if (!this.#isNew(kept, "export", name, members)) return;
    const { exports, declarations, stars, always, isModule } = kept.statements;
    if (!kept.isUsed) {
      kept.isUsed = true;
      for (const statement of always) await this.#follow(kept, statement);
      for (const local of isModule ? [] : declarations.keys()) await this.#keepLocal(kept, local);
    }
    if (name === "*") {
      for (const member of members ?? [...exports.keys(), ...declarations.keys()]) await this.keep(kept, member);
      for (const from of members ? [] : stars) await this.#keepSource(kept, { name, from });
      return;
    }
    const listed = exports.get(name);
    // With no default export, a default import is the whole module, as it is for CommonJS.
    const isAssigned = always.some((statement) => /^export\s*(?:default\b|=)/.test(statement));
    if (name === "default" && !listed && !isAssigned) return this.keep(kept, "*", members);
    if (listed) kept.exports.add(name);
    if (listed || declarations.has(name)) await this.#keepSource(kept, listed ?? { name }, members);
    const star = !listed && (await this.#starWith(kept, name));
    if (star) await this.keep(star, name, members);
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
    this.#left -= statement.length;
    if (this.#left < 0) throw new OverBudget();
    await this.#pace.spend(0.01 + statement.length / CHARACTERS_PER_MS);
    const { imports, declarations } = kept.statements;
    for (const word of new Set(statement.match(/(?<![\w$]|[^.]\.)[A-Za-z_$][\w$]*/g))) {
      if (imports.has(word)) await this.#keepLocal(kept, word, membersUsed(statement, word));
      else if (declarations.has(word)) await this.#keepLocal(kept, word);
    }
    for (const [, from, member] of statement.matchAll(SPECIFIER)) {
      const isWhole = !member && !/^(?:declare module|import\s*["'])/.test(statement);
      await this.#keepSource(kept, { name: "*", from }, isWhole ? undefined : member ? [member] : []);
    }
  }

  /** Each file that is used, by its flat name. They import one another by those names. */
  texts(): Map<string, string> {
    const used = this.#files.values().filter(({ isUsed }) => isUsed);
    return new Map(used.map((kept) => [flatNameOf(kept.file), textOf(kept)]));
  }
}

function textOf({ statements, locals, exports, targets }: Kept): string {
  function quoted(specifier: string): string {
    const target = targets.get(specifier) ?? specifier;
    return JSON.stringify(typeof target === "string" ? target : `./${flatNameOf(target.file)}`);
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
  const needsMark = statements.hasExportList || (statements.isModule && lines.length === 0);
  return [...lines, needsMark ? "export{};" : ""].join("\n");
}

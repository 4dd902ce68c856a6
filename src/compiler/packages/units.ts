import { sha256Hex } from "../../lib/digest.ts";
import { Bindings, isRefusal, type Origin } from "./bindings.ts";
import { type Imported, NAMESPACE } from "./clauses.ts";
import type { Call } from "./environment.ts";
import type { Found, Loader, Source } from "./loader.ts";
import type { Refusal } from "./resolve.ts";
import type { Part } from "./script.ts";

export interface Link {
  unit: Unit;
  name: string;
  /** What must run before the importer, in order. It ends with `unit`. */
  needs: Unit[];
}

/** What is kept of a module, or one namespace object, or what an app takes from one specifier. */
export class Unit {
  readonly id: string;
  /** What chunks call it. Paths would be a tenth of their size. */
  readonly key: string;
  /** The module, for a unit that is one. */
  readonly source: Source | undefined;
  readonly parts = new Set<Part>();
  /** The variables that others import. */
  readonly exported = new Set<string>();
  /** By a module's variable, or by a namespace's member. */
  readonly links = new Map<string, Link>();
  /** What runs only for its effects, by specifier. */
  readonly effects = new Map<string, Unit>();
  /** The CommonJS modules whose exports a namespace also has. */
  readonly stars: Unit[] = [];
  readonly required = new Map<string, Unit | Refusal>();
  readonly lazy = new Map<string, Unit | Refusal>();
  readonly refusals: Refusal[] = [];

  constructor(id: string, source?: Source) {
    this.id = id;
    this.key = Number.parseInt(sha256Hex(id).slice(0, 11), 16).toString(36);
    this.source = source;
  }

  /** What runs before it, in the order of its imports. */
  needs(): Unit[] {
    if (!this.source) {
      const links = [...this.links].sort(([a], [b]) => (a < b ? -1 : 1)).flatMap(([, link]) => link.needs);
      return [...new Set([...this.effects.values(), ...links, ...this.stars])];
    }
    const { requests, imports } = this.source.script;
    const bySpecifier = new Map(requests.map((specifier) => [specifier, [this.effects.get(specifier) ?? []].flat()]));
    for (const [local, { specifier }] of imports)
      bySpecifier.get(specifier)?.push(...(this.links.get(local)?.needs ?? []));
    return [...new Set([...bySpecifier.values()].flat())];
  }
}

const AT_ONCE = 16;

/** Works out which parts of which modules an app's imports need. */
export class Units {
  readonly bindings: Bindings;
  readonly #loader: Loader;
  readonly #units = new Map<string, Unit>();
  readonly #declarations = new Map<Unit, Map<string, Part[]>>();
  readonly #work: (() => Promise<void>)[] = [];

  constructor(loader: Loader) {
    this.#loader = loader;
    this.bindings = new Bindings(loader);
  }

  /** Follows all that has been asked for. The result does not depend on the order in which files arrive. */
  async settle(): Promise<void> {
    while (this.#work.length > 0) await Promise.all(this.#work.splice(0, AT_ONCE).map((step) => step()));
  }

  moduleOf(source: Source): Unit {
    const known = this.#units.get(source.id);
    if (known) return known;
    const unit = new Unit(source.id, source);
    this.#units.set(unit.id, unit);
    const declarations = new Map<string, Part[]>();
    this.#declarations.set(unit, declarations);
    const { parts, requests } = source.script;
    for (const part of parts) {
      for (const name of part.declares) declarations.set(name, [...(declarations.get(name) ?? []), part]);
    }
    this.#keep(
      unit,
      parts.filter((part) => !part.isPure),
    );
    for (const specifier of new Set(requests)) {
      this.#work.push(async () => {
        const found = await this.#loader.findEffects(source, specifier);
        if (found && isRefusal(found)) unit.refusals.push(found);
        else if (found) unit.effects.set(specifier, this.moduleOf(found));
      });
    }
    return unit;
  }

  /** Keeps these parts, and all that they use. */
  #keep(unit: Unit, first: Part[]): void {
    const { source } = unit;
    const declarations = this.#declarations.get(unit);
    if (!source || !declarations) return;
    const waiting = [...first];
    for (let part = waiting.pop(); part; part = waiting.pop()) {
      if (unit.parts.has(part)) continue;
      unit.parts.add(part);
      for (const call of part.calls) this.#work.push(() => this.#call(unit, source, call));
      for (const name of part.uses) {
        const declaring = declarations.get(name);
        const imported = source.script.imports.get(name);
        waiting.push(...(declaring ?? []));
        if (imported && !declaring) this.#work.push(() => this.#import(unit, source, name, imported));
        // Each name is followed once.
        declarations.set(name, []);
      }
    }
  }

  async #import(unit: Unit, source: Source, local: string, { specifier, name, members }: Imported): Promise<void> {
    const origin = await this.bindings.originOf(await this.#loader.find(source, specifier), name);
    const refusal = `${source.file?.pkg.name} imports "${name}" from "${specifier}", which does not export it`;
    if (!origin || isRefusal(origin)) unit.refusals.push(origin ?? { refusal, cause: "missing" });
    else unit.links.set(local, this.linkTo(origin, members));
  }

  async #call(unit: Unit, source: Source, { specifier, isDynamic, isGuarded }: Call): Promise<void> {
    const found = await this.#loader.find(source, specifier, !isDynamic);
    if (isRefusal(found) && !isGuarded) unit.refusals.push(found);
    (isDynamic ? unit.lazy : unit.required).set(specifier, isRefusal(found) ? found : this.wholeOf(found));
  }

  /** `members` narrows a namespace to those. */
  linkTo({ source, name, isMerged, passed }: Origin, members?: string[]): Link {
    const isWhole = isMerged || name === NAMESPACE;
    const unit = isWhole ? this.wholeOf(source, isMerged ? undefined : members) : this.moduleOf(source);
    if (!isWhole) {
      unit.exported.add(name);
      this.#keep(unit, this.#declarations.get(unit)?.get(name) ?? []);
    }
    return { unit, name, needs: [...passed.map((module) => this.moduleOf(module)), unit] };
  }

  /** A module as one object. */
  wholeOf(source: Source, members?: string[]): Unit {
    if (source.script.isCommon) return this.moduleOf(source);
    const id = `${source.id}*${members ? sha256Hex(members.join()).slice(0, 10) : ""}`;
    const known = this.#units.get(id);
    if (known) return known;
    const unit = new Unit(id);
    this.#units.set(id, unit);
    if (source.hasEffects) unit.effects.set("", this.moduleOf(source));
    const addMember = (name: string) => async () => {
      const origin = await this.bindings.originOf(source, name);
      if (origin && isRefusal(origin)) unit.refusals.push(origin);
      else if (origin) unit.links.set(name, this.linkTo(origin));
    };
    const addStar = (found: Found) =>
      isRefusal(found) ? unit.refusals.push(found) : unit.stars.push(this.moduleOf(found));
    this.#work.push(async () => {
      const { names, open } = members ? { names: members, open: [] } : await this.bindings.exportsOf(source);
      open.forEach(addStar);
      this.#work.push(...names.map(addMember));
    });
    return unit;
  }
}

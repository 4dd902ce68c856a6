import { type Imported, NAMESPACE } from "./clauses.ts";
import type { Found, Loader, Source } from "./loader.ts";
import type { Refusal } from "./resolve.ts";

/** Where an export's value is made, once re-exports are followed. */
export interface Origin {
  source: Source;
  /** A variable of an ES module, a property of a CommonJS one, or `NAMESPACE`. */
  name: string;
  /** The name is a property of the whole module, which has it from one of several CommonJS modules. */
  isMerged?: boolean;
  /** The modules on the way that have effects, and so must run too. */
  passed: Source[];
}

export const isRefusal = <T extends object>(found: T | Refusal): found is Refusal => "refusal" in found;

const READ_AHEAD = 16;

/** Follows exports to their origins. */
export class Bindings {
  readonly #loader: Loader;

  constructor(loader: Loader) {
    this.#loader = loader;
  }

  /** Nothing, if the module has no such export. */
  async originOf(source: Found, name: string): Promise<Origin | Refusal | undefined> {
    if (isRefusal(source)) return source;
    const open = new Set<Source>();
    const origin = await this.#follow(source, name, new Set(), open);
    const [only] = open;
    if (origin || !only) return origin;
    const passed = source.hasEffects ? [source] : [];
    return open.size === 1 ? { source: only, name, passed } : { source, name, isMerged: true, passed };
  }

  /** `open` gathers the CommonJS modules behind `export *`, whose names are known only when they run. */
  async #follow(
    source: Source,
    name: string,
    seen: Set<Source>,
    open: Set<Source>,
    depth = 0,
  ): Promise<Origin | Refusal | undefined> {
    const { isCommon, exports, stars } = source.script;
    if (name === NAMESPACE || isCommon) return { source, name, passed: [] };
    const own: string | Imported | undefined = exports.get(name);
    if (typeof own === "string") return { source, name: own, passed: [] };
    // Modules may pass a name round in a circle.
    if (depth > 100) return undefined;
    let origin: Origin | Refusal | undefined;
    if (own) {
      const next = await this.#loader.find(source, own.specifier);
      if (isRefusal(next)) return next;
      const behind = new Set<Source>();
      origin = await this.#follow(next, own.name, new Set(), behind, depth + 1);
      if (!origin && behind.size > 0) origin = { source: next, name: own.name, isMerged: true, passed: [] };
    } else if (name !== "default" && !seen.has(source)) {
      seen.add(source);
      // A file that is named after the export spares reading hundreds of others.
      const likely = stars.filter((star) => star.includes(`/${name}.`) || star.includes(`/${name}/`));
      for (const [index, star] of [...likely, ...stars].entries()) {
        const ahead = index - likely.length;
        if (ahead >= 0 && ahead % READ_AHEAD === 0)
          await Promise.all(stars.slice(ahead, ahead + READ_AHEAD).map((each) => this.#loader.find(source, each)));
        const next = await this.#loader.find(source, star);
        if (isRefusal(next)) return next;
        if (next.script.isCommon) open.add(next);
        else origin = await this.#follow(next, name, seen, open, depth + 1);
        if (origin) break;
      }
    }
    if (origin && !isRefusal(origin) && source.hasEffects) origin.passed.unshift(source);
    return origin;
  }

  /** All that an ES module exports, and the CommonJS modules whose exports it passes on. */
  async exportsOf(source: Source): Promise<{ names: string[]; open: Found[] }> {
    const names = new Set<string>();
    const reached = new Set<Found>([source]);
    const open: Found[] = [];
    for (const module of reached) {
      if (isRefusal(module) || module.script.isCommon) {
        open.push(module);
        continue;
      }
      for (const name of module.script.exports.keys()) if (module === source || name !== "default") names.add(name);
      for (const next of await Promise.all(module.script.stars.map((star) => this.#loader.find(module, star))))
        reached.add(next);
    }
    return { names: [...names].sort(), open };
  }
}

// From package.json's ranges to exact versions, laid out as npm would accept them.
import major from "semver/functions/major.js";
import { Pace } from "../lib/pace.ts";
import { ApiError } from "../protocol/errors.ts";
import { asLack, type Choices, wantedOf } from "./choices.ts";
import {
  answers,
  type Edge,
  type Entry,
  edgesAt,
  edgesOf,
  type Layout,
  locate,
  locationUnder,
  nameAt,
  parentOf,
  projectsIn,
  reachedFrom,
} from "./edges.ts";
import { MAX_LOCKED_PACKAGES, tooManyPackages } from "./limits.ts";
import { fits, isProvided, ONLY_THE_REGISTRY, type Wanted } from "./specs.ts";

const MS_PER_EDGE = 0.05;
/** Each narrows the versions of a peer that several packages share. */
const MAX_RESTARTS = 30;
/** Versions that ask for one another in a circle would nest without end. */
const MAX_DEPTH = 20;

/** An edge that has no answer. Whether that matters depends on who needs it. */
export interface Gap {
  edge: Edge;
  cause: "lacking" | "outside" | "clash";
  error: ApiError;
}

export interface Resolution {
  layout: Layout;
  gaps: Gap[];
}

const isPeer = ({ from, kind }: Edge) => from !== "" && (kind === "peer" || kind === "peerOptional");

const askerOf = ({ from }: Edge) => (from ? nameAt(from) : "package.json");

function prune(layout: Layout): void {
  const reached = reachedFrom(layout, projectsIn(layout));
  for (const location of layout.keys()) if (!reached.has(location)) layout.delete(location);
}

/** One try at a layout. It starts from the old one, and changes only what does not answer its edge. */
class Attempt {
  readonly layout: Layout;
  readonly gaps = new Map<string, Gap>();
  /** Set when it has added to `narrowed`, and must be made again. */
  isStale = false;
  readonly #root: Entry;
  readonly #old: Layout;
  readonly #choices: Choices;
  /** Further ranges that a name must fit, so that one version suits all who have it as a peer. */
  readonly #narrowed: Map<string, string[]>;
  #puts = 0;

  constructor(root: Entry, old: Layout, choices: Choices, narrowed: Map<string, string[]>) {
    this.layout = new Map(old).set("", root);
    this.#root = root;
    this.#old = old;
    this.#choices = choices;
    this.#narrowed = narrowed;
  }

  async run(pinned: Map<string, Entry>, pace: Pace): Promise<void> {
    const { layout } = this;
    for (const [name, ranges] of this.#narrowed) {
      const { version = "" } = layout.get(locationUnder("", name)) ?? {};
      if (!ranges.every((range) => fits(version, range))) this.#remove(locationUnder("", name));
    }
    for (const [name, entry] of pinned) {
      if (layout.get(locationUnder("", name))?.integrity === entry.integrity) continue;
      this.#remove(locationUnder("", name));
      layout.set(locationUnder("", name), entry);
    }
    for (const edge of edgesAt(layout, "")) if (this.#isWrong(edge)) this.#remove(locationUnder("", edge.name));
    prune(layout);

    // A package that is put in place can hide another from an edge that was answered, so all are looked at again.
    for (let puts = -1; puts !== this.#puts; ) {
      puts = this.#puts;
      for (const from of layout.keys()) {
        const edges = edgesAt(layout, from);
        await this.#answerAll(edges);
        await pace.spend(MS_PER_EDGE * edges.length);
        if (this.isStale) return;
      }
    }
    prune(layout);
  }

  #remove(location: string): void {
    for (const other of this.layout.keys()) if (`${other}/`.startsWith(`${location}/`)) this.layout.delete(other);
  }

  #found({ name, from }: Edge): Entry | undefined {
    const location = locate(this.layout, name, from);
    return location ? this.layout.get(location) : undefined;
  }

  #isWrong(edge: Edge): boolean {
    const [found, wanted] = [this.#found(edge), wantedOf(edge)];
    return Boolean(found && wanted && !answers(edge.name, found, wanted));
  }

  /** Those that the package at a location answers. */
  #edgesTo(name: string, location: string | undefined): Edge[] {
    return [...this.layout.keys()]
      .flatMap((from) => edgesAt(this.layout, from))
      .filter(
        (edge) => edge.name === name && locate(this.layout, name, edge.from) === location && !this.#isWrong(edge),
      );
  }

  /** The peers of new packages come next, before another package can take their places. */
  async #answerAll(edges: Edge[]): Promise<void> {
    for (const edge of edges) {
      const location = this.isStale ? undefined : await this.#answer(edge);
      if (location) edges.push(...edgesAt(this.layout, location).filter(isPeer));
    }
  }

  /** Gives the location of the package that it adds. */
  async #answer(edge: Edge): Promise<string | undefined> {
    const { from, name, kind, spec } = edge;
    const [key, found, wanted] = [`${from} ${name}`, this.#found(edge), wantedOf(edge)];
    if (this.gaps.has(key) || (found ? !this.#isWrong(edge) : kind === "peerOptional")) return undefined;
    const leave = (cause: Gap["cause"], error: ApiError) => void this.gaps.set(key, { edge, cause, error });

    if (!wanted) {
      const kept = this.#old.get(locationUnder(from, name));
      if (kept) return this.#put(locationUnder(from, name), kept);
      const error = new ApiError("refused", `${askerOf(edge)} wants ${name} from "${spec}". ${ONLY_THE_REGISTRY}`);
      return leave("outside", error);
    }
    // A peer goes beside the package that asks for it, and never below.
    const nearest = locationUnder(isPeer(edge) ? parentOf(from) : from, name);
    if (found && (this.layout.has(nearest) || this.layout.has(locationUnder(from, name)))) {
      if (!isPeer(edge) && this.layout.get(nearest) === this.#old.get(nearest)) {
        this.#remove(nearest);
        return this.#answer(edge);
      }
      this.isStale = await this.#narrow(edge, wanted);
      const isOnlyHoisted = (other: Edge) => !isPeer(other) && locationUnder(other.from, name) !== nearest;
      if (!this.isStale && this.layout.has(nearest) && this.#edgesTo(name, nearest).every(isOnlyHoisted)) {
        // Those who used it get a copy of their own on the next pass.
        const chosen = await this.#choose(edge, wanted);
        if ("entry" in chosen) return this.#put(nearest, chosen.entry);
      }
      const clash = `${askerOf(edge)} needs ${name}@${spec}, and the project has ${found.version}`;
      return leave("clash", new ApiError("conflict", clash));
    }

    const chosen = await this.#choose(edge, wanted);
    if ("lack" in chosen) {
      const { code, message } = chosen.lack;
      return leave("lacking", new ApiError(code, from ? `${askerOf(edge)} needs ${name}. ${message}` : message));
    }
    const peers = edgesOf(this.#root, chosen.entry, locationUnder("", name)).filter(isPeer);
    const staysNear = found || peers.some((peer) => this.#isWrong(peer));
    return this.#put(staysNear ? nearest : locationUnder("", name), chosen.entry);
  }

  #put(location: string, entry: Entry): string {
    if (Math.max(this.layout.size, this.#puts) > MAX_LOCKED_PACKAGES) throw tooManyPackages();
    if (location.split("node_modules/").length > MAX_DEPTH)
      throw new ApiError(
        "conflict",
        `Versions of ${nameAt(location)} and its dependencies need one another without end`,
      );
    if (this.layout.has(location)) this.#remove(location);
    this.layout.set(location, entry);
    this.#puts++;
    return location;
  }

  #choose(edge: Edge, wanted: Wanted): Promise<{ entry: Entry } | { lack: ApiError }> {
    const also = this.#narrowed.get(edge.name);
    const alone = () => this.#choices.choose(edge, wanted);
    return (also ? this.#choices.choose(edge, wanted, also).catch((error) => asLack(error) && alone()) : alone()).then(
      (entry) => ({ entry }),
      (error) => ({ lack: asLack(error) }),
    );
  }

  /** Whether another version could end a clash of peers. */
  async #narrow(edge: Edge, wanted: Wanted): Promise<boolean> {
    const tryWith = async (name: string, range: string) => {
      const earlier = this.#narrowed.get(name) ?? [];
      const at = locate(this.layout, name, edge.from);
      const others = this.#edgesTo(name, at)
        // The builder's own names are in the lock only for npm's sake, so their versions follow the others'.
        .filter((other) => !isProvided(nameAt(other.from)))
        .flatMap((other) => wantedOf(other)?.range ?? []);
      if (earlier.includes(range)) return false;
      const also = [...new Set([...earlier, ...others])];
      const exists = await this.#choices.choose({ ...edge, name }, { name, range }, also).then(
        () => true,
        (error) => !asLack(error),
      );
      if (exists) this.#narrowed.set(name, [...also, range]);
      return exists;
    };
    const [asker, { version = "0.0.0" } = {}] = [nameAt(edge.from), this.layout.get(edge.from)];
    if (wanted.name === edge.name && (await tryWith(edge.name, wanted.range))) return true;
    // An older React needs an older react-dom.
    return isProvided(asker) && tryWith(asker, `<${major(version)}.0.0`);
  }
}

/** `pinned` has the versions that were asked for by name. Every other version in `old` stays while it fits. */
export async function resolve(
  root: Entry,
  old: Layout,
  choices: Choices,
  pinned = new Map<string, Entry>(),
  signal?: AbortSignal,
): Promise<Resolution> {
  const narrowed = new Map<string, string[]>();
  for (let restarts = 0; restarts <= MAX_RESTARTS; restarts++) {
    const attempt = new Attempt(root, old, choices, narrowed);
    await attempt.run(pinned, new Pace(signal));
    const { layout, gaps, isStale } = attempt;
    if (!isStale) return { layout, gaps: [...gaps.values()].filter(({ edge }) => layout.has(edge.from)) };
  }
  throw new ApiError(
    "conflict",
    `No versions of ${[...narrowed.keys()].join(", ")} suit all the packages that need them`,
  );
}

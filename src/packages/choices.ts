// Which version answers a range: one that the lock already has, or else the registry's.
import pLimit from "p-limit";
import { type ApiError, isApiError } from "../protocol/errors.ts";
import { answers, type Edge, type Entry, edgesOf, type Layout, leadsToCode, locate, nameAt } from "./edges.ts";
import { MAX_LOCKED_PACKAGES } from "./limits.ts";
import { type Wanted, wantedBy } from "./specs.ts";

const REQUESTS_AT_ONCE = 16;

/** The version that fits all the ranges, of which the first may be a tag. Without one it throws `not_found`. */
export type PickVersion = (name: string, ranges: string[]) => Promise<Entry>;

/** For `catch`: a package that the registry lacks or keeps private is a finding, and a registry that is down is not. */
export function asLack(error: unknown): ApiError {
  if (isApiError(error) && (error.code === "not_found" || error.code === "forbidden")) return error;
  throw error;
}

/** The registry's packages of the SDK's names are locked only for a project that declares `lakebed` itself. */
export const wantedOf = ({ from, name, spec }: Edge): Wanted | undefined =>
  name === "capsule" || (name === "lakebed" && from !== "") ? undefined : wantedBy(name, spec);

/** One install's questions to the registry. Each is asked once. */
export class Choices {
  readonly #pick: PickVersion;
  readonly #old: Layout;
  readonly #oldByName: Map<string, string[]>;
  readonly #onCode: (name: string, entry: Entry) => void;
  readonly #limit = pLimit(REQUESTS_AT_ONCE);
  readonly #asked = new Map<string, Promise<Entry>>();
  /** Whether each was reached as code that an app could import. */
  readonly #explored = new Map<Entry, boolean>();

  /** `onCode` hears early of each package that will probably have to be downloaded. */
  constructor(pick: PickVersion, old: Layout, onCode: (name: string, entry: Entry) => void) {
    this.#pick = pick;
    this.#old = old;
    this.#oldByName = Map.groupBy(old.keys(), nameAt);
    this.#onCode = onCode;
  }

  /** Whatever the lock has. */
  newest(name: string, wanted: Wanted, also: string[] = []): Promise<Entry> {
    const key = JSON.stringify([name, wanted, also]);
    const asking =
      this.#asked.get(key) ??
      this.#limit(() => this.#pick(wanted.name, [wanted.range, ...also])).then((entry) =>
        wanted.name === name ? entry : { name: wanted.name, ...entry },
      );
    this.#asked.set(key, asking);
    return asking;
  }

  async choose({ name, from }: Edge, wanted: Wanted, also: string[] = []): Promise<Entry> {
    const suits = (entry: Entry | undefined) =>
      entry && !entry.inBundle && [wanted.range, ...also].every((range) => answers(name, entry, { ...wanted, range }));
    const locations = [locate(this.#old, name, from) ?? [], this.#oldByName.get(name) ?? []].flat();
    return locations.map((location) => this.#old.get(location)).find(suits) ?? this.newest(name, wanted, also);
  }

  /** A tree is laid out one package at a time, so all that it may need is asked for ahead, and at once. */
  explore(root: Entry, name: string, entry: Entry, isCode: boolean): void {
    const wasCode = this.#explored.get(entry);
    if (wasCode || wasCode === isCode || this.#explored.size > MAX_LOCKED_PACKAGES) return;
    this.#explored.set(entry, isCode);
    if (isCode) this.#onCode(name, entry);
    for (const edge of edgesOf(root, entry, `node_modules/${name}`)) this.ask(root, edge, isCode);
  }

  ask(root: Entry, edge: Edge, isCode: boolean): void {
    const wanted = edge.kind !== "peerOptional" && wantedOf(edge);
    if (!wanted) return;
    // A peer is often answered by another version, which the project already has.
    const isSure = isCode && leadsToCode(edge) && (edge.from === "" || edge.kind !== "peer");
    this.choose(edge, wanted).then(
      (entry) => this.explore(root, edge.name, entry, isSure),
      () => {},
    );
  }
}

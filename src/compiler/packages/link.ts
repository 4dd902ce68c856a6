import { LRUCache } from "lru-cache";
import { sha256Hex } from "../../lib/digest.ts";
import { droppable, type Lease, MIB, withMemory } from "../../lib/memory.ts";
import type { Chunk } from "../../protocol/capsule.ts";
import type { PackageTree } from "../../protocol/packages.ts";
import type { Side } from "../../protocol/sdk.ts";
import type { Ask } from "./asks.ts";
import { isRefusal } from "./bindings.ts";
import { chunksOf, closureOf, type Entry, entryChunkName, lazyEntry, WHOLE } from "./chunks.ts";
import { NAMESPACE } from "./clauses.ts";
import { Loader, type Source, TooLarge } from "./loader.ts";
import type { Refusal } from "./resolve.ts";
import { Unit, Units } from "./units.ts";

const LEASE_BYTES = 16 * MIB;

export interface Problem extends Refusal {
  specifier: string;
  /** The import that is at fault, if the specifier itself is sound. */
  name?: string;
}

/** A stylesheet or an asset in a package. */
interface Resource {
  /** The package's key in the lock file. */
  location: string;
  path: string;
}

/** It holds nothing of a project's objects, so that it can outlive them. */
export interface Linked {
  chunks: Chunk[];
  problems: Problem[];
  /** The files that are no scripts, by the specifier that leads to them, in the order of their imports. */
  resources: Map<string, Resource[]>;
  /** The names of the entries that lead only to stylesheets, and so need no chunk. */
  blanks: string[];
  /** The asks that proved to be for a namespace, by their keys. Only their members matter. */
  narrowed: Map<string, string>;
}

const results = droppable(
  new LRUCache<string, Linked>({
    maxSize: MIB,
    sizeCalculation: ({ chunks, problems }) => 500 * (1 + chunks.length + problems.length),
  }),
);
const code = droppable(
  new LRUCache<string, Uint8Array>({ maxSize: 9 * MIB, sizeCalculation: (bytes) => bytes.length + 200 }),
);

const keyOf = ({ specifier, kind, name }: Ask) => `${specifier}\0${kind}\0${name}`;

/** One ask for each key, in an order that does not depend on the app's files. */
function merged(all: Ask[]): Ask[] {
  const asks = new Map<string, Ask>();
  for (const ask of all) {
    const other = asks.get(keyOf(ask)) ?? ask;
    const members = ask.members && other.members && [...new Set([...ask.members, ...other.members])].sort();
    asks.set(keyOf(ask), { ...ask, members, isOptional: ask.isOptional && other.isOptional });
  }
  return [...asks].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, ask]) => ask);
}

async function starNames(units: Units, source: Source): Promise<string[]> {
  const { names, open } = await units.bindings.exportsOf(source);
  const assigned = open.flatMap((module) => (isRefusal(module) ? [] : [...module.script.exports.keys()]));
  return [...new Set([...names, ...assigned])].filter((name) => name !== "default" && name !== "__esModule");
}

async function linkAnew(tree: PackageTree, side: Side, asks: Ask[], lease: Lease) {
  const loader = new Loader(tree, side, lease);
  const units = new Units(loader);
  const entries = new Map<string, Entry & { specifier: string }>();
  const problems: Problem[] = [];
  const narrowed = new Map<string, string>();
  const resources = new Map<string, Resource[]>();
  const blanks: string[] = [];

  async function take(entry: Entry, source: Source, ask: Ask): Promise<void> {
    const { specifier, name, members, isOptional } = ask;
    const origin = await units.bindings.originOf(source, name);
    const refusal = `"${specifier}" ${name === "default" ? "has no default export" : `does not export "${name}"`}`;
    if (origin && isRefusal(origin)) entry.unit.refusals.push(origin);
    else if (origin) {
      entry.unit.links.set(name === NAMESPACE ? WHOLE : name, units.linkTo(origin, members));
      if (origin.name === NAMESPACE && !origin.source.script.isCommon) narrowed.set(keyOf(ask), String(members));
    } else if (isOptional) entry.absent.push(name);
    else problems.push({ specifier, name, refusal, cause: "missing" });
  }

  const sources = await Promise.all(asks.map(({ specifier }) => loader.find(undefined, specifier)));
  for (const [index, ask] of asks.entries()) {
    const { specifier, kind } = ask;
    const source = sources[index];
    if (!source || isRefusal(source)) {
      if (source && problems.at(-1)?.specifier !== specifier) problems.push({ ...source, specifier });
      continue;
    }
    const name = entryChunkName(specifier, kind === "lazy");
    const made = kind === "lazy" ? lazyEntry(name, units.wholeOf(source)) : { unit: new Unit(name), absent: [] };
    const entry = entries.get(name) ?? { ...made, specifier };
    entries.set(name, entry);
    if (kind === "effects" || source.hasEffects) entry.unit.effects.set("", units.moduleOf(source));
    if (kind === "name") await take(entry, source, ask);
    if (kind === "star")
      for (const each of await starNames(units, source)) await take(entry, source, { specifier, kind, name: each });
  }
  await units.settle();

  for (const { unit, absent, specifier } of entries.values()) {
    const closure = closureOf(unit, true);
    const files = closure.flatMap(({ source }) => (source?.isResource && source.file) || []);
    const places = files.map(({ pkg, path }) => ({ location: pkg.location, path }));
    resources.set(specifier, [...(resources.get(specifier) ?? []), ...places]);
    if (unit.links.size === 0 && absent.length === 0 && files.length === closure.length - 1 && files.length > 0) {
      blanks.push(unit.id);
      entries.delete(unit.id);
    }
    const refusals = closure.flatMap((each) => each.refusals.toSorted((a, b) => (a.refusal < b.refusal ? -1 : 1)));
    if (refusals[0]) problems.push({ ...refusals[0], specifier });
  }
  const made = problems.length > 0 ? [] : await chunksOf([...entries.values()]);
  for (const { chunk, bytes } of made) code.set(chunk.hash, bytes);
  return { linked: { chunks: made.map(({ chunk }) => chunk), problems, resources, blanks, narrowed }, made };
}

/** The chunks for what one side of an app asks of its packages. While it asks for the same, nothing is read again. */
export async function linkPackages(
  tree: PackageTree,
  side: Side,
  all: Ask[],
): Promise<Linked & { read(hash: string): Promise<Uint8Array> }> {
  const asks = merged(all);
  const link = () => withMemory(LEASE_BYTES, (lease) => linkAnew(tree, side, asks, lease));
  /** When memory is short the cache is dropped again at once, and the other chunks are read next. */
  let remade = new Map<string, Uint8Array>();
  async function read(hash: string): Promise<Uint8Array> {
    let bytes = code.get(hash);
    if (!bytes && !remade.has(hash)) remade = new Map((await link()).made.map((each) => [each.chunk.hash, each.bytes]));
    bytes ??= remade.get(hash);
    remade.delete(hash);
    if (!bytes) throw new Error(`Linking again did not give the chunk ${hash}`);
    return bytes;
  }

  const key = sha256Hex(
    [tree.hash, side, ...tree.declared, ...asks.map((ask) => `${keyOf(ask)} ${ask.isOptional}`)].join("\n"),
  );
  const known = results.get(key);
  const isSame = (ask: Ask) => (known?.narrowed.get(keyOf(ask)) ?? String(ask.members)) === String(ask.members);
  if (known && asks.every(isSame)) return { ...known, read };
  try {
    const { linked } = await link();
    results.set(key, linked);
    return { ...linked, read };
  } catch (error) {
    if (!(error instanceof TooLarge)) throw error;
    const refusal = `${error.message}. Import less of them, or choose smaller ones`;
    const problem: Problem = { specifier: asks[0]?.specifier ?? "", refusal, cause: "missing" };
    return { chunks: [], problems: [problem], resources: new Map(), blanks: [], narrowed: new Map(), read };
  }
}

import { RUNTIME, RUNTIME_NAMES } from "../../generated/packages.ts";
import { sha256Hex } from "../../lib/digest.ts";
import { MIB } from "../../lib/memory.ts";
import { Pace } from "../../lib/pace.ts";
import { type Chunk, MODULE_PREFIX } from "../../protocol/capsule.ts";
import { isRefusal } from "./bindings.ts";
import { NAMESPACE } from "./clauses.ts";
import { codeOf, entryCode } from "./emit.ts";
import { type Source, TooLarge } from "./loader.ts";
import { Unit } from "./units.ts";

/** Of one side of one app. */
const MAX_CODE_BYTES = 8 * MIB;

/** The export of a chunk that is the whole module. */
export const WHOLE = "__all";

/** No package's name starts with an underscore. */
const chunkName = (name: string) => `${MODULE_PREFIX}node_modules/${name}.js`;
const RUNTIME_CHUNK = chunkName("_runtime");
const digestOf = (text: string) => sha256Hex(text).slice(0, 10);

/** The chunk that the app imports for a specifier. `import()` has its own, since it takes the whole module. */
export function entryChunkName(specifier: string, isLazy: boolean): string {
  const plain =
    /^[\w@][\w./-]*$/.test(specifier) && !/\/\.*(?:\/|$)/.test(specifier) ? specifier : `_${digestOf(specifier)}`;
  return chunkName(isLazy ? `${plain}/_lazy` : plain);
}

/** What one chunk exports. Its unit's id is the chunk's name. */
export interface Entry {
  unit: Unit;
  absent: string[];
}

export function lazyEntry(name: string, whole: Unit): Entry {
  const unit = new Unit(name);
  unit.links.set(WHOLE, { unit: whole, name: NAMESPACE, needs: [whole] });
  return { unit, absent: [] };
}

const unitsIn = (targets: Unit["lazy"]) =>
  [...targets].sort(([a], [b]) => (a < b ? -1 : 1)).flatMap(([, to]) => (isRefusal(to) ? [] : [to]));

/** All that must be defined before a unit runs, in the order of their running. It ends with the unit. */
export function closureOf(root: Unit, withLazy = false): Unit[] {
  const seen = new Set<Unit>();
  const order: Unit[] = [];
  function visit(unit: Unit): void {
    if (seen.has(unit)) return;
    seen.add(unit);
    for (const next of [...unit.needs(), ...unitsIn(unit.required), ...(withLazy ? unitsIn(unit.lazy) : [])])
      visit(next);
    order.push(unit);
  }
  visit(root);
  return order;
}

const lazyChunkOf = (unit: Unit) => chunkName(`_lazy/_${digestOf(unit.id)}`);

function chunkCode(units: Unit[], shared: string[], entry: Entry | undefined) {
  const outside = units.flatMap(({ source }) => source?.outside ?? []);
  function bodyOf(source: Source): string | undefined {
    if (!source.outside) return undefined;
    const module = `__outside${outside.indexOf(source.outside)}`;
    return source.isResource ? `module.exports=${module}.default` : `module.exports={...${module},__esModule:true}`;
  }
  const lines = [
    ...new Set(units.flatMap(({ source }) => source?.script.licences ?? [])),
    `import{${RUNTIME_NAMES}}from${JSON.stringify(RUNTIME_CHUNK)};`,
    ...outside.map((name, index) => `import*as __outside${index} from${JSON.stringify(name)};`),
    ...shared.map((name) => `import${JSON.stringify(name)};`),
    ...units.map((unit) => codeOf(unit, { chunkOf: lazyChunkOf, bodyOf })),
    entry ? entryCode(entry.unit, entry.absent) : "",
  ];
  return { code: lines.join("\n"), imports: [RUNTIME_CHUNK, ...outside, ...shared] };
}

/**
 * Each entry gets a chunk, with the modules that only it needs. Modules that the same entries need share another. So no entry
 * loads code that it does not need, and a change to what one takes leaves the others' chunks alone.
 */
export async function chunksOf(first: Entry[]): Promise<{ chunk: Chunk; bytes: Uint8Array }[]> {
  const entries = new Map(first.map((entry) => [entry.unit.id, entry]));
  const needers = new Map<Unit, string[]>();
  const pace = new Pace();
  for (const [name, { unit: root }] of entries) {
    const closure = closureOf(root).slice(0, -1);
    for (const unit of closure) {
      needers.set(unit, [...(needers.get(unit) ?? []), name]);
      for (const lazy of unitsIn(unit.lazy))
        if (!entries.has(lazyChunkOf(lazy))) entries.set(lazyChunkOf(lazy), lazyEntry(lazyChunkOf(lazy), lazy));
    }
    await pace.spend(closure.length / 100);
  }

  const groups = new Map([...entries.keys()].map((name) => [name, { units: [] as Unit[], names: [name] }]));
  for (const [unit, names] of [...needers].sort(([a], [b]) => (a.id < b.id ? -1 : 1))) {
    const name = names.length > 1 ? chunkName(`_shared/${digestOf(names.sort().join())}`) : names.join();
    const group = groups.get(name) ?? { units: [], names };
    groups.set(name, group);
    group.units.push(unit);
  }

  const made: { chunk: Chunk; bytes: Uint8Array }[] = [];
  let total = 0;
  async function add(name: string, { code, imports }: { code: string; imports: string[] }): Promise<void> {
    const bytes = new TextEncoder().encode(code);
    total += bytes.length;
    if (total > MAX_CODE_BYTES) throw new TooLarge(`The packages' code comes to over ${MAX_CODE_BYTES / MIB} MB`);
    made.push({ chunk: { name, hash: sha256Hex(bytes), size: bytes.length, imports }, bytes });
    await pace.spend(bytes.length / 50_000);
  }
  if (groups.size > 0) await add(RUNTIME_CHUNK, { code: RUNTIME, imports: [] });
  for (const [name, { units }] of groups) {
    const shared = [...groups].filter(([other, { names }]) => other !== name && names.includes(name));
    await add(
      name,
      chunkCode(
        units,
        shared.map(([other]) => other),
        entries.get(name),
      ),
    );
  }
  return made;
}

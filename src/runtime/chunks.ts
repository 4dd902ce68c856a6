import { LRUCache } from "lru-cache";
import { droppable } from "../lib/memory.ts";
import type { ModuleGraph, ReadContent } from "../protocol/capsule.ts";
import type { Guest } from "../sandbox/guest.ts";
import type { GuestCall } from "../sandbox/guest-call.ts";
import { loaderOf } from "./modules.ts";

/** The names of the chunks that each guest has parsed, whose text nobody need keep. */
const taken = new WeakMap<Guest, Set<string>>();

/** By hash, the chunks that only `import()` reaches, which any later call of a warm guest may ask for. */
const awaited = droppable(
  new LRUCache<string, string>({ maxSize: 4_000_000, sizeCalculation: (code) => code.length + 1 }),
);

/** The loader for one call of a guest. A guest cannot wait for a module, so the chunks that it lacks are read first. */
export async function loaderFor(
  guest: Guest,
  graph: ModuleGraph,
  read: ReadContent,
  sdk?: Record<string, string>,
): Promise<GuestCall["load"]> {
  const loadModule = loaderOf(graph, sdk);
  if (!graph.chunks?.length) return loadModule;
  const names = taken.get(guest) ?? new Set();
  taken.set(guest, names);
  const lacking = new Map<string, string>();
  for (const { name, hash } of graph.chunks) {
    if (names.has(name)) continue;
    const code = awaited.get(hash) ?? new TextDecoder().decode(await read(hash));
    if (guest.hasStarted) awaited.set(hash, code);
    lacking.set(name, code);
  }
  return (name) => {
    const code = lacking.get(name);
    if (code === undefined) return loadModule(name);
    lacking.delete(name);
    names.add(name);
    return code;
  };
}

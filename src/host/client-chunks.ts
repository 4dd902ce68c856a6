import { LRUCache } from "lru-cache";
import { CLIENT_MODULES } from "../generated/browser.ts";
import { droppable, withMemory } from "../lib/memory.ts";
import type { ModuleGraph } from "../protocol/capsule.ts";
import { CHUNK_ROUTE, type ClientBundle } from "../protocol/frame.ts";
import { streamBlob } from "../storage/blob-stream.ts";
import { blobSize, readBlob } from "../storage/blobs.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import type { Span } from "./chunk-location.ts";

const MOUNT = "lakebed/internal/mount";

/** A chunk's bytes, its text, and both again as they are sent. */
const COPIES = 5;

export const encodeName = (name: string): string => name.split("/").map(encodeURIComponent).join("/");

/** A name that is only ever in `import("name")` is not imported statically. */
const importsStatically = (code: string, name: string) =>
  code
    .split(JSON.stringify(name))
    .slice(0, -1)
    .some((before) => /\b(?:from|import)\s*$/.test(before.slice(-40)));

/** The modules, chunks and parts of the SDK without which the app cannot start, or else `roots` cannot. */
export function startingModulesOf({ entry, modules, chunks = [] }: ModuleGraph, roots = [entry]): string[] {
  const names = new Set([MOUNT, ...roots]);
  for (const name of names) {
    const module = modules.find((candidate) => candidate.name === name);
    const code = module?.code ?? CLIENT_MODULES[name] ?? "";
    const imports =
      chunks.find((chunk) => chunk.name === name)?.imports ??
      (module?.imports ?? Object.keys(CLIENT_MODULES)).filter((imported) => importsStatically(code, imported));
    for (const imported of imports) names.add(imported);
  }
  return [...names];
}

/** Where a page finds each of a client's chunks. */
export function chunkListOf(client: ModuleGraph): ClientBundle["chunks"] {
  if (!client.chunks?.length) return undefined;
  const starting = new Set(startingModulesOf(client));
  return client.chunks.map(({ name, hash }) => ({
    name,
    path: `${CHUNK_ROUTE}${hash}/${encodeName(name)}`,
    isLazy: !starting.has(name),
  }));
}

const knownSpans = droppable(
  new LRUCache<string, Span[]>({ maxSize: 500_000, sizeCalculation: (spans) => 200 + spans.length * 50 }),
);

/** A chunk as a frame runs it. Most never mention `location`, and are streamed as they are stored. */
export async function chunkInFrame(sql: SqlExecutor, hash: string): Promise<ReadableStream<Uint8Array> | string> {
  if (knownSpans.get(hash)?.length === 0) return streamBlob(sql, hash);
  const { locationSpansIn, withSpansWrapped } = await import("./chunk-location.ts");
  const framed = await withMemory((await blobSize(sql, hash)) * COPIES, async () => {
    const code = new TextDecoder().decode(await readBlob(sql, hash));
    // Of code that has no tokens, the browser says why.
    const spans =
      knownSpans.get(hash) ?? (/\blocation\b/.test(code) ? await locationSpansIn(code).catch(() => []) : []);
    knownSpans.set(hash, spans);
    return spans.length > 0 ? withSpansWrapped(code, spans) : undefined;
  });
  return framed ?? streamBlob(sql, hash);
}

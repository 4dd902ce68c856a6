// A long list as a tree of blobs, so that a list which differs in a few items shares all the rest. An item decides by itself
// whether a chunk ends after it, so a change moves no other chunk's end.
import { sha256Hex } from "../lib/digest.ts";
import { Pace } from "../lib/pace.ts";
import type { ChunkTree } from "../protocol/versions.ts";
import { missingBlob, msToStore, readBlob } from "./blobs.ts";
import type { SqlExecutor } from "./sql.ts";

const AVERAGE_CHUNK_BYTES = 8192;
/** One hash in 16 ends a branch. */
const ENDS_BRANCH = /^0/;
const PARSED_PER_MS = 50_000;

/** A blob that names others. Any other blob is a chunk. */
interface Branch {
  format: 2;
  parts: string[];
}

const BRANCH_START = Buffer.from('{"format":2,');

function partsOf(bytes: Uint8Array): string[] | undefined {
  if (!BRANCH_START.equals(bytes.subarray(0, BRANCH_START.length))) return undefined;
  const { parts }: Branch = JSON.parse(new TextDecoder().decode(bytes));
  return parts;
}

function scatter(key: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  return Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 8;
}

/** Cuts a list into JSON arrays. */
export class Chunker {
  readonly #chunks: Uint8Array[] = [];
  #items: string[] = [];

  /** `key` names the item, and stays when it changes. */
  add(key: string, json: string): void {
    this.#items.push(json);
    if (scatter(key) % AVERAGE_CHUNK_BYTES < json.length) this.#cut();
  }

  #cut(): void {
    this.#chunks.push(new TextEncoder().encode(`[${this.#items.join()}]`));
    this.#items = [];
  }

  end(): Uint8Array[] {
    if (this.#items.length > 0 || this.#chunks.length === 0) this.#cut();
    return this.#chunks;
  }
}

export async function treeOver(chunks: Uint8Array[]): Promise<ChunkTree> {
  const blobs = new Map<string, Uint8Array>();
  function add(bytes: Uint8Array): string {
    const hash = sha256Hex(bytes);
    blobs.set(hash, bytes);
    return hash;
  }
  let level: string[] = [];
  for (const chunk of chunks) {
    level.push(add(chunk));
    await new Pace().spend(msToStore(chunk.length) / 2);
  }
  while (level.length > 1) {
    const branches: Branch[] = [];
    let open: Branch | undefined;
    for (const hash of level) {
      open ??= { format: 2, parts: [] };
      if (open.parts.length === 0) branches.push(open);
      // With two parts at least, each level is shorter than the last.
      if (open.parts.push(hash) > 1 && ENDS_BRANCH.test(hash)) open = undefined;
    }
    level = branches.map((branch) => add(Buffer.from(JSON.stringify(branch))));
  }
  return { root: level[0] ?? "", blobs };
}

/** The chunks of a tree that has all its blobs, in order. */
export const chunksIn = ({ root, blobs }: ChunkTree): Uint8Array[] => {
  const bytes = blobs.get(root);
  if (!bytes) throw missingBlob(root);
  return partsOf(bytes)?.flatMap((part) => chunksIn({ root: part, blobs })) ?? [bytes];
};

/** In order, with time counted for parsing each. It leaves out, and adds to, the blobs in `seen`. */
export async function* chunksOf(sql: SqlExecutor, root: string, seen?: Set<string>): AsyncGenerator<Uint8Array> {
  if (seen?.has(root)) return;
  seen?.add(root);
  const bytes = await readBlob(sql, root);
  await new Pace().spend(0.1 + bytes.length / PARSED_PER_MS);
  const parts = partsOf(bytes);
  if (!parts) return yield bytes;
  for (const part of parts) yield* chunksOf(sql, part, seen);
}

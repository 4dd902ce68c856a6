import { createHash } from "node:crypto";
import { holdMemory, MIB } from "../../../lib/memory.ts";

export type ObjectType = "commit" | "tree" | "blob" | "tag";

export interface GitObject {
  type: ObjectType;
  content: Uint8Array;
}

export const HASH_BYTES = 20;

export const headerOf = (type: string, size: number): Buffer => Buffer.from(`${type} ${size}\0`);

export const hashOf = ({ type, content }: GitObject): string =>
  createHash("sha1").update(headerOf(type, content.length)).update(content).digest("hex");

export const hexAt = (bytes: Uint8Array, start: number): string =>
  Buffer.from(bytes.buffer, bytes.byteOffset + start, HASH_BYTES).toString("hex");

/** A small pack can hold a large object, so its size is known only now. The isolate's caches make way for it. */
export function allocate(size: number): Uint8Array {
  if (size > MIB) holdMemory(2 * size).release();
  return new Uint8Array(size);
}

import { LRUCache } from "lru-cache";
import { utf8Decoder } from "../http/streams.ts";
import { droppable } from "../lib/memory.ts";
import { Pace } from "../lib/pace.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { messageOf } from "../protocol/errors.ts";

/** Larger source would take more memory to compile and check than an isolate has. */
const MAX_SOURCE_BYTES = 1_000_000;

const texts = droppable(
  new LRUCache<string, string>({ maxSize: 3_000_000, sizeCalculation: (text) => text.length + 100 }),
);

/** A failure that has a place in a file. */
export class SourceError extends Error {
  readonly diagnostic: Diagnostic;

  constructor(path: string, message: string, { line = 1, column = 1 } = {}) {
    super(message);
    this.diagnostic = { path, line, column, severity: "error", message };
  }
}

export function positionAt(text: string, offset: number): { line: number; column: number } {
  let [line, lineStart] = [1, 0];
  for (let end = text.indexOf("\n"); end >= 0 && end < offset; end = text.indexOf("\n", lineStart))
    [line, lineStart] = [line + 1, end + 1];
  return { line, column: Math.min(offset, text.length) - lineStart + 1 };
}

/** A source file's text, without any byte order mark. */
export async function readText(source: SourceTree, path: string): Promise<string> {
  const { hash = "", size = 0 } = source.files.get(path) ?? {};
  if (size > MAX_SOURCE_BYTES) throw new SourceError(path, "A source file holds at most 1 MB");
  const cached = texts.get(hash);
  if (cached !== undefined) return cached;
  const bytes = await source.read(path);
  await new Pace().spend(0.2 + size / 100_000);
  try {
    const text = utf8Decoder("This file")(bytes);
    texts.set(hash, text);
    return text;
  } catch (error) {
    throw new SourceError(path, messageOf(error));
  }
}

import { LRUCache } from "lru-cache";
import { utf8Decoder } from "../http/streams.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { messageOf } from "../protocol/errors.ts";

/** Larger source would take more memory to compile and check than an isolate has. */
const MAX_SOURCE_BYTES = 1_000_000;

const texts = new LRUCache<string, string>({ maxSize: 3_000_000, sizeCalculation: (text) => text.length + 100 });

/** A failure that has a place in a file. */
export class SourceError extends Error {
  readonly diagnostic: Diagnostic;

  constructor(path: string, message: string, { line = 1, column = 1 } = {}) {
    super(message);
    this.diagnostic = { path, line, column, severity: "error", message };
  }
}

export function positionAt(text: string, offset: number): { line: number; column: number } {
  const lines = text.slice(0, offset).split("\n");
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}

/** A source file's text, without any byte order mark. */
export async function readText(source: SourceTree, path: string): Promise<string> {
  const { hash = "", size = 0 } = source.files.get(path) ?? {};
  if (size > MAX_SOURCE_BYTES) throw new SourceError(path, "A source file holds at most 1 MB");
  const cached = texts.get(hash);
  if (cached !== undefined) return cached;
  const bytes = await source.read(path);
  try {
    const text = utf8Decoder("This file")(bytes);
    texts.set(hash, text);
    return text;
  } catch (error) {
    throw new SourceError(path, messageOf(error));
  }
}

import { MIB, withMemory } from "../lib/memory.ts";
import { Pace, pause } from "../lib/pace.ts";

/** Tokens, or a syntax tree with positions. */
const BYTES_PER_CHARACTER = 40;
const CHARACTERS_PER_MS = 1500;

/** Runs a parser, which cannot pause, over `text`. Others get their turn afterwards, and a large file first gets room. */
export async function overWholeFile<T>(text: string, read: () => T): Promise<T> {
  const bytes = text.length * BYTES_PER_CHARACTER;
  try {
    if (bytes < 4 * MIB) return read();
    await pause();
    return await withMemory(bytes, read);
  } finally {
    await new Pace().spend(text.length / CHARACTERS_PER_MS);
  }
}

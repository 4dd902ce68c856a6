import { LRUCache } from "lru-cache";
import { compile } from "tailwindcss";
import { TAILWIND_CSS } from "../generated/tailwind.ts";
import { sha256Hex } from "../protocol/digest.ts";

const MAX_CANDIDATE_CHARACTERS = 300;

const sheets = new LRUCache<string, string>({ max: 10 });

/** Every word that may be a class. Single quotes both end a word and occur in one, as in `content-['!']`. */
function candidatesOf(texts: Iterable<string>): string[] {
  const candidates = new Set<string>();
  for (const text of texts) {
    for (const word of new Set(text.split(/[\s"`{}]+/))) {
      if (word.length > MAX_CANDIDATE_CHARACTERS) continue;
      for (const part of [word, ...word.split("'"), word.replace(/[:,]$/, "")])
        if (/^[^A-Z]/.test(part)) candidates.add(part);
    }
  }
  return [...candidates].sort();
}

/** Tailwind's default theme, for the classes in these sources. */
export async function compileCss(texts: Iterable<string>): Promise<string> {
  const candidates = candidatesOf(texts);
  const key = sha256Hex(candidates.join(" "));
  // A compiler remembers each candidate that it has seen, so none is used twice.
  const css = sheets.get(key) ?? (await compile(TAILWIND_CSS)).build(candidates);
  sheets.set(key, css);
  return css;
}

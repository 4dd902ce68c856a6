import { LRUCache } from "lru-cache";
import { compile } from "tailwindcss";
import { TAILWIND_CSS } from "../generated/tailwind.ts";
import { sha256Hex } from "../lib/digest.ts";

const MAX_CANDIDATE_CHARACTERS = 300;

const sheets = new LRUCache<string, string>({ max: 10 });

/** Every word that may be a class. Single quotes both end a word and occur in one, as in `content-['!']`. */
function candidatesOf(text: string): string[] {
  const words = [...new Set(text.split(/[\s"`{}]+/))].filter(({ length }) => length <= MAX_CANDIDATE_CHARACTERS);
  const parts = words.flatMap((word) => [word, ...word.split("'"), word.replace(/[:,]$/, "")]);
  return [...new Set(parts)].filter((part) => /^[^A-Z]/.test(part));
}

/** Joined by spaces, which takes less memory than a list. */
const candidatesByText = new LRUCache<string, string>({
  maxSize: 3_000_000,
  sizeCalculation: (_, text) => text.length + 100,
  memoMethod: (text) => candidatesOf(text).join(" "),
});

/** Tailwind's default theme, for the classes in these sources. */
export async function compileCss(texts: Iterable<string>): Promise<string> {
  const candidates = [...new Set([...texts].flatMap((text) => candidatesByText.memo(text).split(" ")))].sort();
  const key = sha256Hex(candidates.join(" "));
  // A compiler remembers each candidate that it has seen, so none is used twice.
  const css = sheets.get(key) ?? (await compile(TAILWIND_CSS)).build(candidates);
  sheets.set(key, css);
  return css;
}

import { LRUCache } from "lru-cache";
import { compile } from "tailwindcss";
import { TAILWIND_CSS } from "../generated/tailwind.ts";
import { sha256Hex } from "../lib/digest.ts";
import { droppable } from "../lib/memory.ts";
import { Pace } from "../lib/pace.ts";

const MAX_CANDIDATE_CHARACTERS = 300;

/** Tailwind cannot pause, so it is given this many at a time. */
const BATCH = 4000;
const CANDIDATES_PER_MS = 200;

const sheets = droppable(
  new LRUCache<string, string>({ max: 10, maxSize: 2_000_000, sizeCalculation: (css) => css.length + 100 }),
);

/** Every word that may be a class. Single quotes both end a word and occur in one, as in `content-['!']`. */
function candidatesOf(text: string): string[] {
  const words = [...new Set(text.split(/[\s"`{}]+/))].filter(({ length }) => length <= MAX_CANDIDATE_CHARACTERS);
  const parts = words.flatMap((word) => [word, ...word.split("'"), word.replace(/[:,]$/, "")]);
  return [...new Set(parts)].filter((part) => /^[^A-Z]/.test(part));
}

/** Joined by spaces, which takes less memory than a list. */
const candidatesByText = droppable(
  new LRUCache<string, string>({
    maxSize: 3_000_000,
    sizeCalculation: (_, text) => text.length + 100,
    memoMethod: (text) => candidatesOf(text).join(" "),
  }),
);

async function cssOf(candidates: string[], pace: Pace): Promise<string> {
  // A compiler remembers each candidate that it has seen, so none is used twice, and its last sheet has them all.
  const compiler = await compile(TAILWIND_CSS);
  for (let start = 0; ; start += BATCH) {
    const batch = candidates.slice(start, start + BATCH);
    const css = compiler.build(batch);
    await pace.spend(batch.length / CANDIDATES_PER_MS);
    if (start + BATCH >= candidates.length) return css;
  }
}

/** Tailwind's default theme, for the classes in these sources. */
export async function compileCss(texts: Iterable<string>): Promise<string> {
  const pace = new Pace();
  const found = new Set<string>();
  for (const text of texts) {
    for (const candidate of candidatesByText.memo(text).split(" ")) found.add(candidate);
    await pace.spend(text.length / 20_000);
  }
  const candidates = [...found].sort();
  const key = sha256Hex(candidates.join(" "));
  const css = sheets.get(key) ?? (await cssOf(candidates, pace));
  sheets.set(key, css);
  return css;
}

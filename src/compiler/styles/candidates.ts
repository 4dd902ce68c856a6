import { LRUCache } from "lru-cache";
import { droppable } from "../../lib/memory.ts";
import { Pace } from "../../lib/pace.ts";

const MAX_CANDIDATE_CHARACTERS = 300;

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

/** The classes that these sources may use, sorted. */
export async function candidatesIn(texts: Iterable<string>): Promise<string[]> {
  const pace = new Pace();
  const found = new Set<string>();
  for (const text of texts) {
    for (const candidate of candidatesByText.memo(text).split(" ")) found.add(candidate);
    await pace.spend(text.length / 20_000);
  }
  return [...found].sort();
}

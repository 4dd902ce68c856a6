// How text becomes words, and how well a row matches some. An index stores what this gives, so a change to it needs a
// new `WORDS_FORMAT`, which has every search index built again.
import type { Row } from "../../protocol/database.ts";
import { own } from "../../protocol/field-values.ts";

export const WORDS_FORMAT = 1;

/** Different words of one row, in one index. */
const MAX_ROW_WORDS = 5000;
const MAX_SOUGHT_WORDS = 12;
const MAX_SOUGHT_CHARACTERS = 1000;
const MAX_WORD_CHARACTERS = 40;

/** The marks of Latin, Greek, Cyrillic, Hebrew and Arabic. In other scripts a mark is a vowel, or makes another letter. */
const ACCENTS = /(?=\p{M})[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]|\p{Variation_Selector}|\u00ad/gu;
const FOLDED: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", ς: "σ" };
const UNFOLDED = new RegExp(`[${Object.keys(FOLDED).join("")}]`, "g");

/** These scripts put no space between words, so each of their characters counts as one. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const LETTER = String.raw`[[\p{L}\p{N}\p{M}]--[${UNSPACED}]]`;
const WORD = new RegExp(`[${UNSPACED}]|${LETTER}{1,${MAX_WORD_CHARACTERS}}`, "gv");

/** In lower case and without accents. A very long word comes in pieces. */
function wordsOf(text: string): string[] {
  const plain = text.normalize("NFKD").toLowerCase().replace(ACCENTS, "").normalize("NFC");
  return plain.replace(UNFOLDED, (letter) => FOLDED[letter] ?? letter).match(WORD) ?? [];
}

/** Whatever a visitor typed. Nothing in it has a special meaning. */
export const soughtIn = (text: string): string[] =>
  wordsOf(text.slice(0, MAX_SOUGHT_CHARACTERS)).slice(0, MAX_SOUGHT_WORDS);

const textsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : typeof value === "object" ? Object.values(value ?? {}).flatMap(textsIn) : [];

/** How much each word says of a row. */
export type Weights = Map<string, number>;

const USUAL_WORDS = 20;

/**
 * BM25's weight for a term, and less in each later field. It leaves out how rare a word is among all rows: then a
 * row's rank depends on that row alone, so a cursor stays true, and a write elsewhere reruns no search.
 */
export function weightsOf(values: unknown[]): Weights {
  const weights: Weights = new Map();
  for (const [place, value] of values.entries()) {
    const words = textsIn(value).flatMap(wordsOf);
    const counts = new Map<string, number>();
    for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
    const damping = 0.3 + (0.9 * words.length) / USUAL_WORDS;
    for (const [word, count] of counts) {
      const weight = Math.ceil((1000 * count) / (count + damping) / (place + 1));
      if (weights.size < MAX_ROW_WORDS || weights.has(word)) weights.set(word, (weights.get(word) ?? 0) + weight);
    }
  }
  return weights;
}

export const weightsIn = (row: Row, fields: string[]): Weights => weightsOf(fields.map((name) => own(row, name)));

/** The first of a row's words that start with `prefix`, which is the prefix itself if the row has it. */
export function completionOf(weights: Weights, prefix: string): string | undefined {
  if (weights.has(prefix)) return prefix;
  let first: string | undefined;
  for (const word of weights.keys()) if (word.startsWith(prefix) && (first === undefined || word < first)) first = word;
  return first;
}

/** A whole word counts this many times as much as one that only starts with the last word sought. */
export const WHOLE_WORD = 2;

/** Without one, the row lacks a word. */
export function scoreOf(weights: Weights, sought: string[]): number | undefined {
  let score = 0;
  for (const [place, word] of sought.entries()) {
    const found = place === sought.length - 1 ? completionOf(weights, word) : word;
    const weight = found === undefined ? undefined : weights.get(found);
    if (weight === undefined) return undefined;
    score += found === word ? WHOLE_WORD * weight : weight;
  }
  return score || undefined;
}

/** What a search asks for. In `equal`, `null` is an absent value. */
export interface Sought {
  words: string[];
  equal: [field: string, value: unknown][];
}

export const hasValues = (row: Row, { equal }: Sought): boolean =>
  equal.every(([field, value]) => (own(row, field) ?? null) === value);

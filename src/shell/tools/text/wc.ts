import { encodeText } from "../../../workspace/lossless-text.ts";
import { tool } from "../tool.ts";

const BLANK = /[\t-\r \u00a0\u2000-\u200a\u2028\u2029\u202f\u205f\u2060\u3000]/;
const INVISIBLE = /[\p{Cc}\p{Cs}]/u;
const NO_WIDTH = /[\p{Cc}\p{Cs}\p{Cf}\p{Mn}]/u;
const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/u;

function matchesIn(text: string, pattern: RegExp): number {
  let count = 0;
  while (pattern.test(text)) count++;
  return count;
}

function wordsIn(text: string): number {
  let [count, isInWord] = [0, false];
  for (const character of text) {
    if (BLANK.test(character)) isInWord = false;
    else if (!isInWord && !INVISIBLE.test(character)) [count, isInWord] = [count + 1, true];
  }
  return count;
}

function widestIn(text: string): number {
  let [widest, column] = [0, 0];
  for (const character of text) {
    if ("\n\r\f".includes(character)) column = 0;
    else if (character === "\t") column += 8 - (column % 8);
    else if (!NO_WIDTH.test(character)) column += WIDE.test(character) ? 2 : 1;
    widest = Math.max(widest, column);
  }
  return widest;
}

/** In the order of their columns. */
const MEASURES: Record<string, (text: string) => number> = {
  l: (text) => matchesIn(text, /\n/g),
  w: wordsIn,
  m: (text) => matchesIn(text, /\P{Cs}/gu),
  c: (text) => encodeText(text).length,
  L: widestIn,
};

export const wc = tool({
  name: "wc",
  flags: "l,lines w,words m,chars c,bytes L,max-line-length",
  async run(run) {
    const { flags } = run;
    const { operands } = flags;
    const columns = Object.entries(MEASURES).filter(([key]) =>
      flags.given.length > 0 ? flags.has(key) : "lwc".includes(key),
    );
    // The columns are as wide as the files' total size, or 7 where a size is not known ahead.
    let [size, width] = [0, operands.length === 0 ? 7 : 1];
    for (const name of operands) {
      const stat = await run.stat(name);
      if (name === "-" || stat?.isDirectory) width = 7;
      else size += stat?.size ?? 0;
    }
    width = columns.length === 1 && operands.length <= 1 ? 1 : Math.max(width, String(size).length);
    const print = (counts: number[], name: string) =>
      run.print(
        `${counts.map((count) => String(count).padStart(width)).join(" ")}${operands.length > 0 ? ` ${name}` : ""}\n`,
      );
    let totals = columns.map(() => 0);
    for (const name of operands.length > 0 ? operands : ["-"]) {
      const text =
        (await run.attempt(name, () => run.read(name))) ?? ((await run.stat(name))?.isDirectory ? "" : undefined);
      if (text === undefined) continue;
      await run.work.pace(text.length);
      const counts = columns.map(([, measure]) => measure(text));
      totals = totals.map((total, index) =>
        columns[index]?.[0] === "L" ? Math.max(total, counts[index] ?? 0) : total + (counts[index] ?? 0),
      );
      print(counts, name);
    }
    if (operands.length > 1) print(totals, "total");
  },
});

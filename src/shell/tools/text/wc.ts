import { countOf, piecesOf } from "../scan.ts";
import { fromBytes, lengthOf } from "../strings.ts";
import { tool } from "../tool.ts";

const BLANK = /[\t-\r \u00a0\u2000-\u200a\u2028\u2029\u202f\u205f\u2060\u3000]/;
const INVISIBLE = /[\p{Cc}\p{Cs}]/u;
const NO_WIDTH = /[\p{Cc}\p{Cs}\p{Cf}\p{Mn}]/u;
const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/u;

/** Takes an input's bytes piece by piece, and gives the result so far. */
type Measure = (bytes: string) => number;

function summing(countIn: (bytes: string) => number): Measure {
  let sum = 0;
  return (bytes) => {
    sum += countIn(bytes);
    return sum;
  };
}

const isPlain = (character: string) => character > " " && character <= "~";

function words(): Measure {
  let isInWord = false;
  return summing((bytes) => {
    let count = 0;
    for (const character of fromBytes(bytes)) {
      if (!isPlain(character) && BLANK.test(character)) isInWord = false;
      else if (!isInWord && (isPlain(character) || !INVISIBLE.test(character))) {
        count++;
        isInWord = true;
      }
    }
    return count;
  });
}

function widest(): Measure {
  let [most, column] = [0, 0];
  return (bytes) => {
    for (const character of fromBytes(bytes)) {
      if (isPlain(character)) column++;
      else if ("\n\r\f".includes(character)) column = 0;
      else if (character === "\t") column += 8 - (column % 8);
      else if (!NO_WIDTH.test(character)) column += WIDE.test(character) ? 2 : 1;
      most = Math.max(most, column);
    }
    return most;
  };
}

/** In the order of their columns. */
const MEASURES: Record<string, () => Measure> = {
  l: () => summing((bytes) => countOf("\n", bytes)),
  w: words,
  m: () => summing((bytes) => lengthOf(fromBytes(bytes).replace(/\p{Cs}/gu, ""))),
  c: () => summing((bytes) => bytes.length),
  L: widest,
};

export const wc = tool({
  name: "wc",
  flags: "l,lines w,words m,chars c,bytes L,max-line-length",
  appetite: 2,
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
      const bytes =
        (await run.attempt(name, () => run.readBytes(name))) ?? ((await run.stat(name))?.isDirectory ? "" : undefined);
      if (bytes === undefined) continue;
      const measures = columns.map(([, start]) => start());
      let counts = columns.map(() => 0);
      for (const piece of piecesOf(bytes, run.work)) {
        await run.work.pace(piece.length * measures.length);
        counts = measures.map((measure) => measure(piece));
      }
      totals = totals.map((total, index) =>
        columns[index]?.[0] === "L" ? Math.max(total, counts[index] ?? 0) : total + (counts[index] ?? 0),
      );
      print(counts, name);
    }
    if (operands.length > 1) print(totals, "total");
  },
});

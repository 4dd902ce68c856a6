// Ways through a large input that never hold more than a piece of it twice. An input has one character for each byte.
import { fromBytes } from "./strings.ts";
import type { Work } from "./work.ts";

const PIECE = 32_768;

/** Pieces that split no character. */
export function* piecesOf(bytes: string, work: Work): Generator<string> {
  for (let at = 0, end = 0; at < bytes.length; at = end) {
    end = at + PIECE;
    for (let more = 0; more < 3 && (bytes.charCodeAt(end) & 0xc0) === 0x80; more++) end++;
    work.advance(PIECE);
    yield bytes.slice(at, end);
  }
}

/** The next piece that is made of whole lines. */
export function linesFrom(bytes: string, at: number, work: Work, end = "\n"): string {
  const piece = bytes.slice(at, bytes.indexOf(end, at + PIECE) + 1 || bytes.length);
  work.advance(piece.length);
  work.spend(piece.length >> 1);
  return piece;
}

function* linesAs(convert: (bytes: string) => string, bytes: string, work: Work, end: string): Generator<string> {
  for (let from = 0; from < bytes.length; ) {
    const piece = linesFrom(bytes, from, work, end);
    const text = convert(piece);
    from += piece.length;
    for (let at = 0, stop = 0; at < text.length; at = stop + 1) {
      stop = (text.indexOf(end, at) + 1 || text.length + 1) - 1;
      yield text.slice(at, stop);
    }
  }
}

/** The lines without their ends. The last one counts even if it has none. */
export const linesIn = (bytes: string, work: Work, end = "\n"): Generator<string> =>
  linesAs((piece) => piece, bytes, work, end);

/** The same, decoded. */
export const textLinesIn = (bytes: string, work: Work, end = "\n"): Generator<string> =>
  linesAs(fromBytes, bytes, work, end);

export function countOf(character: string, bytes: string): number {
  const code = character.charCodeAt(0);
  let count = 0;
  for (let at = 0; at < bytes.length; at++) if (bytes.charCodeAt(at) === code) count++;
  return count;
}

/** How many bytes two inputs have in common, at their starts or else at their ends. */
export function commonLength(a: string, b: string, atEnd = false): number {
  const most = Math.min(a.length, b.length);
  const part = (bytes: string, from: number, size: number) =>
    atEnd ? bytes.slice(bytes.length - from - size, bytes.length - from) : bytes.slice(from, from + size);
  let length = 0;
  for (let size = PIECE; size >= 1; size >>= 1)
    while (length + size <= most && part(a, length, size) === part(b, length, size)) length += size;
  return length;
}

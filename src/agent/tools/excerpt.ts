import { isUtf8 } from "node:buffer";
import { clip } from "../../lib/words.ts";
import type { Lines } from "./readings.ts";

const WHOLE: Lines = { first: 1, last: 1, total: 1 };
const NEWLINE = 10;
const MAX_BYTES_PER_UNIT = 3;

/** Some lines of a file, of which only those are decoded. */
export function excerpt(
  bytes: Uint8Array,
  offset: number,
  limit: number,
  maxCharacters: number,
): Lines & { text: string } {
  if (bytes.length === 0) return { ...WHOLE, text: "(The file is empty.)" };
  if (bytes.includes(0) || !isUtf8(bytes))
    return { ...WHOLE, text: `(This is not UTF-8 text. It holds ${bytes.length} bytes.)` };
  let [total, start] = [1, 0];
  for (let at = 0; at < bytes.length - 1; at++) if (bytes[at] === NEWLINE && ++total === offset) start = at + 1;
  if (offset > total) throw new Error(`offset is past the end: the file has ${total} lines`);
  const enough = bytes.subarray(start, start + MAX_BYTES_PER_UNIT * (maxCharacters + 2));
  const text = new TextDecoder("utf-8", { fatal: false, ignoreBOM: true }).decode(enough);
  let shown = "";
  let last = offset - 1;
  for (const [line] of text.matchAll(/[^\n]*\n|[^\n]+/g).take(limit)) {
    if (shown !== "" && shown.length + line.length > maxCharacters) break;
    shown += line;
    last++;
  }
  if (shown.length > maxCharacters) {
    shown = `${clip(shown, maxCharacters)}\n[Line ${last} is cut. For the rest, use bash: sed -n ${last}p FILE | cut -c ${maxCharacters + 1}-]\n`;
  }
  if (last < total) shown += `[Lines ${offset} to ${last} of ${total}. Use offset ${last + 1} to go on.]`;
  return { text: shown, first: offset, last, total };
}

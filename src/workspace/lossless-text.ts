// UTF-8 that loses nothing. A byte order mark is kept, and a byte that is not UTF-8 is carried as a lone surrogate,
// U+DC80 to U+DCFF, as in Python's "surrogateescape". So `sed -i` on a Latin-1 file changes only what it was told to.
import { isUtf8 } from "node:buffer";

const ESCAPE_BASE = 0xdc00;

const isTail = (byte = 0, least = 0x80, most = 0xbf) => byte >= least && byte <= most;

/** The length of the UTF-8 sequence at an offset, or 0 when there is none. */
function sequenceLength(bytes: Uint8Array, at: number): number {
  const lead = bytes[at] ?? 0;
  if (lead < 0x80) return 1;
  // The bounds leave out needlessly long forms, surrogates, and what is past the last character.
  const least = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  const most = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  if (lead < 0xc2 || lead > 0xf4 || !isTail(bytes[at + 1], least, most)) return 0;
  if (lead < 0xe0) return 2;
  if (!isTail(bytes[at + 2])) return 0;
  return lead < 0xf0 ? 3 : isTail(bytes[at + 3]) ? 4 : 0;
}

export function decodeText(content: Uint8Array): string {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.byteLength);
  if (isUtf8(bytes)) return bytes.toString();
  const units = new Uint16Array(bytes.length);
  let count = 0;
  for (let at = 0; at < bytes.length; ) {
    const length = sequenceLength(content, at);
    let code = content[at++] ?? 0;
    code = length === 0 ? code + ESCAPE_BASE : length === 1 ? code : code & (0x7f >> length);
    for (let left = length; left > 1; left--) code = (code << 6) | ((content[at++] ?? 0) & 0x3f);
    if (code > 0xffff) units[count++] = 0xd7c0 + (code >> 10);
    units[count++] = code > 0xffff ? 0xdc00 + (code & 0x3ff) : code;
  }
  return Buffer.from(units.buffer, 0, count * 2).toString("utf16le");
}

export function encodeText(text: string): Uint8Array {
  const bytes = Buffer.from(text);
  if (text.isWellFormed()) return bytes;
  // Each lone surrogate has become the three bytes of U+FFFD, and an escape shrinks to one.
  let written = 0;
  for (let at = 0, read = 0; at < text.length; ) {
    const code = text.codePointAt(at) ?? 0;
    const end = read + (code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4);
    if (code >= ESCAPE_BASE + 0x80 && code <= ESCAPE_BASE + 0xff) bytes[written++] = code - ESCAPE_BASE;
    else while (read < end) bytes[written++] = bytes[read++] ?? 0;
    read = end;
    at += code > 0xffff ? 2 : 1;
  }
  return bytes.subarray(0, written);
}

/** The build gives just-bash and just-git these two in place of the global classes. */
export class LosslessDecoder {
  decode = decodeText;
}

export class LosslessEncoder {
  encode = (text: string): Uint8Array => new Uint8Array(encodeText(text));
}

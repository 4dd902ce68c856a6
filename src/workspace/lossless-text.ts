// UTF-8 that loses nothing. A byte order mark is kept, and a byte that is not UTF-8 is carried as a lone surrogate,
// U+DC80 to U+DCFF, as in Python's "surrogateescape". So `sed -i` on a Latin-1 file changes only what it was told to.
import { isUtf8 } from "node:buffer";

const ESCAPE_BASE = 0xdc00;
const ESCAPES = /[\udc80-\udcff]/gu;

/** The length of the UTF-8 sequence at an offset, or 0 when there is none. */
function sequenceLength(bytes: Uint8Array, at: number): number {
  const lead = bytes[at] ?? 0;
  if (lead < 0x80) return 1;
  const length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  const mayBe = lead >= 0xc2 && ((bytes[at + 1] ?? 0) & 0xc0) === 0x80;
  return mayBe && isUtf8(bytes.subarray(at, at + length)) ? length : 0;
}

export function decodeText(content: Uint8Array): string {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.byteLength);
  if (isUtf8(bytes)) return bytes.toString();
  const units = new Uint16Array(bytes.length);
  let count = 0;
  for (let at = 0; at < bytes.length; ) {
    const length = sequenceLength(content, at);
    if (length <= 1) units[count++] = (bytes[at] ?? 0) + (length === 0 ? ESCAPE_BASE : 0);
    else for (const unit of bytes.toString("utf8", at, at + length).split("")) units[count++] = unit.charCodeAt(0);
    at += length || 1;
  }
  return Buffer.from(units.buffer, 0, count * 2).toString("utf16le");
}

export function encodeText(text: string): Uint8Array {
  if (text.isWellFormed()) return Buffer.from(text);
  const bytes = Buffer.alloc(Buffer.byteLength(text));
  let [read, written] = [0, 0];
  for (const { index } of text.matchAll(ESCAPES)) {
    written += bytes.write(text.slice(read, index), written);
    bytes[written++] = text.charCodeAt(index) - ESCAPE_BASE;
    read = index + 1;
  }
  return bytes.subarray(0, written + bytes.write(text.slice(read), written));
}

/** The build gives just-bash and just-git these two in place of the global classes. */
export class LosslessDecoder {
  decode = decodeText;
}

export class LosslessEncoder {
  encode = (text: string): Uint8Array => new Uint8Array(encodeText(text));
}

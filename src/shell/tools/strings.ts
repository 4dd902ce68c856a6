import { MAX_FILE_BYTES } from "../../protocol/limits.ts";
import { decodeText, encodeText } from "../../workspace/lossless-text.ts";
import { Unsupported } from "./errors.ts";

const MAX_TEXT = MAX_FILE_BYTES + 1_000_000;
/** Each item of a list costs tens of bytes, however short it is. */
const MAX_ITEMS = 1_000_000;

export function checkLength(length: number): void {
  if (length > MAX_TEXT) throw new Unsupported(`a text of more than ${MAX_TEXT / 1_000_000} MB`);
}

export function checkCount(count: number): void {
  if (count > MAX_ITEMS) throw new Unsupported("more than a million lines or items");
}

export function joined(first: string, second: string): string {
  const length = first.length + second.length;
  checkLength(length);
  // V8 keeps each addition as a node of its own, so a text that grows by single characters is copied now and then.
  return length >> 18 === first.length >> 18 ? first + second : [first, second].join("");
}

export function split(text: string, separator: string): string[] {
  const parts = text.split(separator, MAX_ITEMS + 1);
  checkCount(parts.length);
  return parts;
}

/** The lines without their ends. The last one counts even if it has none. */
export function linesOf(text: string, end = "\n"): string[] {
  const lines = split(text, end);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

const NOT_ASCII = /[^\0-\x7f]/;

export const latin1Of = ({ buffer, byteOffset, byteLength }: Uint8Array): string =>
  Buffer.from(buffer, byteOffset, byteLength).toString("latin1");

/** One character for each byte of a text. Files and pipes are held so, at half the memory of most text. */
export const toBytes = (text: string): string => (NOT_ASCII.test(text) ? latin1Of(encodeText(text)) : text);

export const fromBytes = (bytes: string): string =>
  NOT_ASCII.test(bytes) ? decodeText(Buffer.from(bytes, "latin1")) : bytes;

export const withoutBom = (bytes: string): string => (bytes.startsWith("\xef\xbb\xbf") ? bytes.slice(3) : bytes);

export const lowerAscii = (text: string): string =>
  NOT_ASCII.test(text) ? shifted(text, 0x41, 32) : text.toLowerCase();

export const upperAscii = (text: string): string =>
  NOT_ASCII.test(text) ? shifted(text, 0x61, -32) : text.toUpperCase();

function shifted(text: string, letterA: number, by: number): string {
  const encoding = /[^\0-\xff]/.test(text) ? "utf16le" : "latin1";
  const bytes = Buffer.from(text, encoding);
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= letterA && code < letterA + 26) bytes[encoding === "latin1" ? at : 2 * at] = code + by;
  }
  return bytes.toString(encoding);
}

const SURROGATE = /[\ud800-\udbff]/;

/** Tools count characters, where JavaScript counts an emoji twice. */
export function lengthOf(text: string): number {
  if (!SURROGATE.test(text)) return text.length;
  let count = 0;
  for (let at = 0; at < text.length; count++) at += (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1;
  return count;
}

/** Where so many characters end. */
export function offsetOf(text: string, characters: number): number {
  if (!SURROGATE.test(text.slice(0, characters))) return characters;
  let at = 0;
  for (let left = characters; left > 0 && at < text.length; left--) at += (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1;
  return at;
}

export const compare = <T>(a: T, b: T): number => (a < b ? -1 : a > b ? 1 : 0);

export const CONTROLS: Record<string, string> = { a: "\x07", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** A byte as C writes it in a string, when it is not printable. */
export function escapedByte(byte: string): string {
  const letter = byte === "\b" ? "b" : Object.keys(CONTROLS).find((key) => CONTROLS[key] === byte);
  return `\\${letter ?? byte.charCodeAt(0).toString(8).padStart(3, "0")}`;
}

/** Gathers many short texts, in little memory and up to a bound. */
export class TextBuilder {
  #text = "";
  #parts: string[] = [];
  #length = 0;

  add(text: string): void {
    this.#length += text.length;
    checkLength(this.#length);
    if (this.#parts.push(text) > 4096) this.toString();
  }

  toString(): string {
    this.#text += this.#parts.join("");
    this.#parts = [];
    return this.#text;
  }
}

/** A place in a program's text, for the parsers. */
export class Scanner {
  readonly text: string;
  at = 0;

  constructor(text: string) {
    this.text = text;
  }

  get isDone(): boolean {
    return this.at >= this.text.length;
  }

  sees(text: string): boolean {
    return this.text.startsWith(text, this.at);
  }

  eat(text: string): boolean {
    if (!this.sees(text)) return false;
    this.at += text.length;
    return true;
  }

  /** The pattern must be sticky. */
  match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text);
    if (found) this.at = pattern.lastIndex;
    return found;
  }

  /** The next character, or "" at the end. */
  next(): string {
    return this.match(/./suy)?.[0] ?? "";
  }
}

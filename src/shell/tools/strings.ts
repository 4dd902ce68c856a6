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
  checkLength(first.length + second.length);
  return first + second;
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

/** One character for each byte of a text, for the tools that count or compare bytes. */
export function toBytes(text: string): string {
  const { buffer, byteOffset, byteLength } = encodeText(text);
  return Buffer.from(buffer, byteOffset, byteLength).toString("latin1");
}

export const fromBytes = (bytes: string): string => decodeText(Buffer.from(bytes, "latin1"));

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

import { bytesOf, isBytes } from "./channel.ts";
import { library } from "./library.ts";
import { TextDecoder, TextEncoder } from "./text.ts";

/** The bytes of a blob. */
const content = Symbol();

/** A blob never changes, so its bytes are shared. */
export const bytesIn = (part: unknown): Uint8Array<ArrayBuffer> =>
  part instanceof Blob ? part[content] : isBytes(part) ? bytesOf(part) : new TextEncoder().encode(String(part));

export class Blob {
  readonly type: string;
  readonly [content]: Uint8Array<ArrayBuffer>;

  constructor(parts: Iterable<unknown> = [], { type = "" } = {}) {
    const pieces = Array.from(parts, bytesIn);
    this.type = type.toLowerCase();
    this[content] = new Uint8Array(pieces.reduce((total, { length }) => total + length, 0));
    let at = 0;
    for (const piece of pieces) {
      this[content].set(piece, at);
      at += piece.length;
    }
  }

  get [Symbol.toStringTag](): string {
    return "Blob";
  }

  get size(): number {
    return this[content].length;
  }

  slice(start?: number, end?: number, type?: string): Blob {
    return new Blob([this[content].subarray(start, end)], { type });
  }

  stream(): unknown {
    return library("streams").streamOf(this[content]);
  }

  async bytes(): Promise<Uint8Array<ArrayBuffer>> {
    return this[content].slice();
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return this[content].slice().buffer;
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(this[content]);
  }
}

export class File extends Blob {
  readonly name: string;
  readonly #lastModified: number;

  constructor(parts: Iterable<unknown>, name: string, options?: { type?: string; lastModified?: number }) {
    super(parts, options);
    this.name = name;
    this.#lastModified = options?.lastModified ?? Date.now();
  }

  override get [Symbol.toStringTag](): string {
    return "File";
  }

  get lastModified(): number {
    return this.#lastModified;
  }
}

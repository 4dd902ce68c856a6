import { Unsupported } from "./errors.ts";
import { fromBytes, latin1Of, toBytes } from "./strings.ts";

/** Room for the largest file in base64, or with its lines numbered. */
export const MAX_OUTPUT_BYTES = 14_000_000;
const CHUNK = 65_536;
/** A part may be a slice, which keeps all of the text that it was cut from. */
const MAX_PARTS = 256;

export class TooMuchOutput extends Unsupported {
  constructor() {
    super(`more than ${MAX_OUTPUT_BYTES / 1_000_000} MB of output`, "Pipe it straight into head, or print less.");
  }
}

/** Gathers a tool's output as bytes. As text, one wide character would double the memory of it all. */
export class Output {
  #chunks: string[] = [];
  #size = 0;
  #parts: string[] = [];
  #pending = 0;
  #partsAreText = true;

  /** In bytes, but for the last few parts. */
  get size(): number {
    return this.#size + this.#pending;
  }

  add(text: string): void {
    this.#push(text, true);
  }

  addBytes(bytes: string): void {
    this.#push(bytes, false);
  }

  #push(part: string, isText: boolean): void {
    if (isText !== this.#partsAreText || part.length > CHUNK) this.flush();
    this.#partsAreText = isText;
    this.#pending += part.length;
    if (this.#parts.push(part) > MAX_PARTS || this.#pending > CHUNK) this.flush();
  }

  flush(): void {
    if (this.#pending === 0) return void this.#parts.splice(0);
    const part = this.#parts.splice(0).join("");
    this.#pending = 0;
    const bytes = this.#partsAreText ? toBytes(part) : part;
    this.#chunks.push(bytes.length > 16 * CHUNK ? bytes : latin1Of(Buffer.from(bytes, "latin1")));
    this.#size += bytes.length;
    if (this.#size > MAX_OUTPUT_BYTES) throw new TooMuchOutput();
  }

  start(size: number): string {
    let start = "";
    for (const chunk of this.#chunks) start += chunk.slice(0, size - start.length);
    return start;
  }

  /** Keeps only a start. */
  cut(size: number): void {
    [this.#chunks, this.#size] = [[this.start(size)], Math.min(size, this.#size)];
  }

  bytes(): string {
    this.flush();
    this.#chunks = [this.#chunks.join("")];
    return this.#chunks[0] ?? "";
  }

  toString(): string {
    return fromBytes(this.bytes());
  }
}

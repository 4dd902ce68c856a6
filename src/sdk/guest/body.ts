import type { ReadableStream } from "web-streams-polyfill";
import { Blob, bytesIn } from "./blob.ts";
import { isBytes } from "./channel.ts";
import { Headers } from "./headers.ts";
import { library } from "./library.ts";
import type { PairsInit } from "./pairs.ts";
import { TextDecoder } from "./text.ts";
import { URLSearchParams } from "./url.ts";

type Bytes = Uint8Array<ArrayBuffer>;

export const read = Symbol();
export const copy = Symbol();

/** `instanceof` would load the class's library. */
const is = (tag: string, value: unknown) => Object(value)[Symbol.toStringTag] === tag;

/** What a request and a response share. Unlike the web's, its `text()` and the like may be called more than once. */
export class Body {
  readonly headers: Headers;
  #bytes: Bytes | undefined;
  /** Once there is one, it is what is read. */
  #stream: ReadableStream | undefined;
  #drained: Promise<Bytes> | undefined;
  #wasRead = false;

  constructor(given: unknown, headers: PairsInit | undefined) {
    this.headers = new Headers(headers);
    if (given === undefined || given === null) return;
    if (is("ReadableStream", given)) {
      this.#stream = given as ReadableStream;
      return;
    }
    const body = is("FormData", given) ? library("forms").formDataToBlob(given as FormData) : given;
    this.#bytes = bytesIn(body);
    if (isBytes(body) || this.headers.has("content-type")) return;
    const textType = body instanceof URLSearchParams ? "application/x-www-form-urlencoded" : "text/plain";
    const type = body instanceof Blob ? body.type : `${textType};charset=UTF-8`;
    if (type) this.headers.set("content-type", type);
  }

  get body(): ReadableStream | null {
    this.#stream ??= this.#bytes && library("streams").streamOf(this.#bytes);
    return this.#stream ?? null;
  }

  get bodyUsed(): boolean {
    return this.#wasRead || (this.#stream !== undefined && library("streams").isDisturbed(this.#stream));
  }

  /** The bytes themselves, and at once unless they are in a stream. */
  [read](): Bytes | Promise<Bytes> | undefined {
    this.#drained ??= this.#stream && library("streams").readAll(this.#stream);
    this.#wasRead = this.#bytes !== undefined;
    return this.#drained ?? this.#bytes;
  }

  /** The body of a clone. */
  [copy](): Bytes | ReadableStream | undefined {
    if (this.#bytes || !this.#stream) return this.#bytes;
    const [own, other] = this.#stream.tee();
    this.#stream = own;
    return other;
  }

  async blob(): Promise<Blob> {
    return new Blob([(await this[read]()) ?? ""], { type: this.headers.get("content-type") ?? "" });
  }

  async bytes(): Promise<Bytes> {
    return (await this[read]())?.slice() ?? new Uint8Array();
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return (await this.bytes()).buffer;
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(await this[read]());
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }

  async formData(): Promise<FormData> {
    return library("forms").parseForm(this.headers.get("content-type"), await this.bytes());
  }
}

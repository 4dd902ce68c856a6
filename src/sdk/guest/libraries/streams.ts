import { ReadableStream, TransformStream } from "web-streams-polyfill";

export * from "web-streams-polyfill";

const CHUNK_BYTES = 65_536;

export function streamOf(bytes: Uint8Array): ReadableStream<Uint8Array> {
  let at = 0;
  return new ReadableStream({
    type: "bytes",
    pull(controller) {
      if (at < bytes.length) controller.enqueue(bytes.slice(at, at + CHUNK_BYTES));
      at += CHUNK_BYTES;
      if (at < bytes.length) return;
      controller.close();
      controller.byobRequest?.respond(0);
    },
  });
}

/** The standard gives no way to ask this of a stream, so it reads a field of the library's. */
export const isDisturbed = (stream: ReadableStream): boolean => Reflect.get(stream, "_disturbed");

export async function readAll(stream: ReadableStream<unknown>): Promise<Uint8Array<ArrayBuffer>> {
  if (stream.locked || isDisturbed(stream)) throw new TypeError("The body's stream has already been read");
  const reader = stream.getReader();
  const chunks: BlobPart[] = [];
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    if (!(next.value instanceof Uint8Array)) throw new TypeError("A body's stream must give Uint8Array chunks");
    chunks.push(next.value.slice());
  }
  return new Blob(chunks).bytes();
}

export class TextDecoderStream extends TransformStream<BufferSource, string> {
  readonly encoding: string;

  constructor(label?: string, options?: TextDecoderOptions) {
    const decoder = new TextDecoder(label, options);
    super({
      transform(chunk, controller) {
        const text = decoder.decode(chunk, { stream: true });
        if (text) controller.enqueue(text);
      },
      flush(controller) {
        const text = decoder.decode();
        if (text) controller.enqueue(text);
      },
    });
    this.encoding = decoder.encoding;
  }
}

export class TextEncoderStream extends TransformStream<string, Uint8Array> {
  readonly encoding = "utf-8";

  constructor() {
    const encoder = new TextEncoder();
    /** The first half of a surrogate pair, whose second may begin the next chunk. */
    let held = "";
    super({
      transform(chunk, controller) {
        const text = held + chunk;
        held = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
        if (text !== held) controller.enqueue(encoder.encode(text.slice(0, text.length - held.length)));
      },
      flush(controller) {
        if (held) controller.enqueue(encoder.encode(held));
      },
    });
  }
}

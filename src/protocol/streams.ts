import { ApiError } from "./errors.ts";
import { formatMegabytes } from "./limits.ts";

export interface Message {
  headers: { get(name: string): string | null };
  body: AsyncIterable<Uint8Array> | null;
}

export const tooLarge = (what: string, maxBytes: number): ApiError =>
  new ApiError("too_large", `${what} holds at most ${formatMegabytes(maxBytes)}`);

/** Refuses a body that says itself that it is past the limit. */
export function checkLength({ headers }: Message, maxBytes: number, what: string): void {
  if (Number(headers.get("content-length")) > maxBytes) throw tooLarge(what, maxBytes);
}

/** Reads a body, and gives up as soon as it is known to be past the limit. `what` names it in that refusal. */
export async function readCapped(message: Message, maxBytes: number, what: string): Promise<Uint8Array<ArrayBuffer>> {
  checkLength(message, maxBytes, what);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of message.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge(what, maxBytes);
    chunks.push(chunk);
  }
  return new Uint8Array(Buffer.concat(chunks));
}

/** Decodes one text, whole or in pieces, without its byte order mark. `what` names it when it is not UTF-8. */
export function utf8Decoder(what: string): (bytes?: Uint8Array, options?: { stream: boolean }) => string {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });
  return (bytes, options) => {
    try {
      return decoder.decode(bytes, options);
    } catch {
      throw new ApiError("bad_request", `${what} is not UTF-8 text. Save it with the UTF-8 encoding`);
    }
  };
}

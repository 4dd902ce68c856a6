import { ApiError } from "../protocol/errors.ts";
import { formatMegabytes } from "../protocol/limits.ts";

export interface Message {
  headers: { get(name: string): string | null };
  body: AsyncIterable<Uint8Array> | null;
}

export const tooLarge = (what: string, maxBytes: number): ApiError =>
  new ApiError("too_large", `${what} holds at most ${formatMegabytes(maxBytes)}`);

const statedLength = ({ headers }: Message) => Number(headers.get("content-length"));

/** Refuses a body that says itself that it is past the limit. */
export function checkLength(message: Message, maxBytes: number, what: string): void {
  if (statedLength(message) > maxBytes) throw tooLarge(what, maxBytes);
}

/** A client that is answered while it still sends may see only a broken pipe. So up to this many times the limit is let in. */
const REQUEST_PATIENCE = 10;

/** Reads a body, and never holds more of it than the limit. `what` names it in the refusal, and `onHeld` may delay the rest. */
export async function readCapped(
  message: Message,
  maxBytes: number,
  what: string,
  onHeld?: (bytes: number) => Promise<void>,
): Promise<Uint8Array<ArrayBuffer>> {
  const giveUpAt = message instanceof Request ? maxBytes * REQUEST_PATIENCE : maxBytes;
  if (statedLength(message) > giveUpAt) throw tooLarge(what, maxBytes);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of message.body ?? []) {
    size += chunk.length;
    if (size > giveUpAt) break;
    if (size > maxBytes) continue;
    chunks.push(chunk);
    await onHeld?.(size);
  }
  if (size > maxBytes) throw tooLarge(what, maxBytes);
  const whole = new Uint8Array(size);
  for (const chunk of chunks.reverse()) {
    size -= chunk.length;
    whole.set(chunk, size);
  }
  return whole;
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

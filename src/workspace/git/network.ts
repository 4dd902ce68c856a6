import { checkLength, readCapped, tooLarge } from "../../http/streams.ts";
import { ApiError } from "../../protocol/errors.ts";
import { MAX_PACK_BYTES } from "../../protocol/limits.ts";
import type { GitRequest } from "../../protocol/objects.ts";
import { streamOf } from "../../storage/ranges.ts";
import type { LargeFiles, Noted } from "./large-files.ts";
import type { Write } from "./objects/zlib.ts";

export type Send = (request: GitRequest) => Promise<Response>;

/** With what patches/ gives a push in place of a body. */
type Init = RequestInit & { writeBody?(write: Write): Promise<void> };

const WHAT = "A git pack";

export const readReply = (response: Response): Promise<Uint8Array<ArrayBuffer>> =>
  readCapped(response, MAX_PACK_BYTES, WHAT);

function brokenOff(): never {
  throw new ApiError("github_failed", "The download from GitHub broke off, or took too long. Try again in a moment");
}

/** The body as it arrives. It fails at the limit, and `close` ends the download wherever it is. */
function streamed(response: Response, noted: Noted) {
  const reader = response.body?.getReader();
  let size = 0;
  async function pull(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    checkLength(response, MAX_PACK_BYTES, WHAT);
    const piece: Uint8Array | undefined = (await reader?.read().catch(brokenOff))?.value;
    if (!piece) return controller.close();
    size += piece.length;
    if (size > MAX_PACK_BYTES) throw tooLarge(WHAT, MAX_PACK_BYTES);
    controller.enqueue(piece);
  }
  const body = new ReadableStream<Uint8Array>({ pull: (controller) => noted(pull(controller)) });
  return { body, close: () => void reader?.cancel().catch(() => {}) };
}

/** `fetch` for one git command. No pack is ever whole in memory. Call `close` when the command has ended. */
export function gitNetwork(send: Send, large: LargeFiles, noted: Noted) {
  const downloads: (() => void)[] = [];

  /** The pack is stored first: one past the limit is then never begun, and a redirect can ask for it again. */
  function push(request: GitRequest, writeBody: NonNullable<Init["writeBody"]>): Promise<Response> {
    let size = 0;
    const capped = (write: Write) =>
      writeBody(async (bytes) => {
        size += bytes.length;
        if (size > MAX_PACK_BYTES) throw tooLarge(WHAT, MAX_PACK_BYTES);
        await write(bytes);
      });
    return large.spooling(capped, async (bytes) => {
      return new Response(await readReply(await send({ ...request, body: { size, open: () => streamOf(bytes) } })));
    });
  }

  async function exchange(input: string | URL | Request, { writeBody, ...init }: Init = {}): Promise<Response> {
    const request = new Request(input, init);
    const head = { url: request.url, contentType: request.headers.get("content-type") ?? undefined };
    if (writeBody) return push(head, writeBody);
    if (request.method !== "POST") return new Response(await readReply(await send(head)));
    const { body, close } = streamed(await send({ ...head, body: await request.bytes() }), noted);
    downloads.push(close);
    return new Response(body);
  }

  return {
    fetch: (input: string | URL | Request, init?: Init) => noted(exchange(input, init)),
    close(): void {
      for (const close of downloads) close();
    },
  };
}

import * as z from "zod";
import { RASTER_TYPES, rasterTypeOf } from "../lib/raster.ts";
import { figure } from "../lib/words.ts";
import { AI_REFUSAL, type AiAnswer, type AiRequest } from "../protocol/ai-calls.ts";
import { ApiError, parseInput } from "../protocol/errors.ts";
import { formatMegabytes, MAX_UPLOAD_BYTES } from "../protocol/limits.ts";
import type { Visitor } from "../protocol/visitor.ts";
import type { ServedApp, Service } from "./service.ts";

const LIMITS = { textBytes: 400_000, turns: 200, images: 4, imageBytes: MAX_UPLOAD_BYTES, tokens: 16_000 };
const DEFAULT_TOKENS = 4000;

const Turn = z.object({
  role: z.enum(["user", "assistant"], 'Give "user" or "assistant". Instructions go in system'),
  content: z.string(),
});

const OPTIONS =
  "ctx.ai.generate takes prompt, system, messages, images, schema and maxTokens. The owner sets the model";

const Request = z.strictObject(
  {
    prompt: z.string().optional(),
    system: z.string().optional(),
    messages: z.array(Turn).max(LIMITS.turns, `Send at most ${LIMITS.turns} earlier turns`).default([]),
    images: z.array(z.string()).max(LIMITS.images, `Send at most ${LIMITS.images} images`).default([]),
    schema: z.record(z.string(), z.unknown()).optional(),
    maxTokens: z.int().min(16).max(LIMITS.tokens).default(DEFAULT_TOKENS),
    rejected: z.object({ reply: z.string().max(30_000), problem: z.string().max(1000) }).optional(),
  },
  OPTIONS,
);

function parseRequest(argument: unknown): AiRequest {
  const { prompt: given, ...request } = parseInput(Request, argument);
  const { system = "", messages, schema } = request;
  const prompt = given ?? (messages.at(-1)?.role === "user" ? messages.pop()?.content : undefined);
  if (!prompt?.trim()) throw new ApiError("bad_request", "prompt: Give some text to answer");
  const texts = [prompt, system, JSON.stringify(schema) ?? "", ...messages.map(({ content }) => content)];
  if (texts.reduce((bytes, text) => bytes + Buffer.byteLength(text), 0) > LIMITS.textBytes)
    throw new ApiError("too_large", `The AI takes at most ${figure(LIMITS.textBytes)} bytes of text in one call`);
  return { ...request, prompt };
}

export const notAnImage = (): ApiError =>
  new ApiError("blocked_type", "The AI reads only PNG, JPEG, GIF and WebP images");

/** The base64 of a data URL. An upload's key has none. */
export function base64In(image: string): string | undefined {
  const start = /^data:[^,]{0,100};base64,/.exec(image)?.[0];
  return start && image.slice(start.length);
}

async function sizeOfImage(app: ServedApp, image: string, visitor: Visitor | undefined): Promise<number> {
  const base64 = base64In(image);
  if (base64 !== undefined) {
    if (!rasterTypeOf(Buffer.from(base64.slice(0, 32), "base64"))) throw notAnImage();
    return Buffer.byteLength(base64, "base64");
  }
  if (!/^(?:public|private)\/\w{1,100}$/.test(image))
    throw new ApiError("bad_request", "images: Give the key that storage.upload gave, or a data URL in base64");
  const file = await app.findUpload?.(image);
  if (!file) throw new ApiError("not_found", "There is no such upload");
  // The reply would tell a visitor what the picture shows.
  if (visitor) await app.checkUploadRead?.(file, visitor.who);
  if (!RASTER_TYPES.includes(file.type)) throw notAnImage();
  return file.size;
}

/** Every handler has it, so that one which may not use it is told why. */
export const ai: Service<null> = {
  dialects: ["capsule"],
  handlers: ["query", "mutation", "action", "job"],
  data: () => null,
  async answer({ transactions, visitor, job }, argument, app): Promise<AiAnswer> {
    if (!transactions) throw new ApiError("bad_request", AI_REFUSAL);
    const request = parseRequest(argument);
    let imageBytes = 0;
    for (const image of request.images) imageBytes += await sizeOfImage(app, image, visitor);
    if (imageBytes > LIMITS.imageBytes)
      throw new ApiError(
        "too_large",
        `The AI takes at most ${formatMegabytes(LIMITS.imageBytes)} of images in one call`,
      );
    return (
      app.askAi?.({ request, imageBytes, visitor, isAwaited: !job, signal: transactions.signal }) ?? { isPretend: true }
    );
  },
};

import type * as z from "zod";
import { ApiError, messageOf, parseInput } from "../protocol/errors.ts";
import { MAX_JSON_BODY_BYTES } from "../protocol/limits.ts";
import { type Message, readCapped, utf8Decoder } from "./streams.ts";

/** No body counts as `{}`. */
export async function readJson<Schema extends z.ZodType>(
  c: { req: { raw: Message } },
  schema: Schema,
): Promise<z.output<Schema>> {
  const text = utf8Decoder("The request body")(await readCapped(c.req.raw, MAX_JSON_BODY_BYTES, "A JSON request body"));
  let value: unknown;
  try {
    value = JSON.parse(text || "{}");
  } catch (error) {
    // V8 quotes the text around the fault, which may be a key.
    const position = /at position \d+/.exec(messageOf(error));
    throw new ApiError("bad_request", `The request body is not valid JSON${position ? ` ${position[0]}` : ""}`);
  }
  return parseInput(schema, value);
}

// `lakebed/internal/ai`: the guest's side of `ctx.ai.generate`.
import { jsonIn } from "../../lib/json-in.ts";
import { clip } from "../../lib/words.ts";
import type { AiAnswer, AiRequest } from "../../protocol/ai-calls.ts";
import type { Send } from "../server/tables.ts";
import type { Fitted } from "./fit.ts";
import { isObject } from "./json-schema.ts";
import { PRETEND_TEXT, pretendValue } from "./pretend.ts";
import { type ReplySchema, replySchemaOf } from "./schemas.ts";

const MAX_REJECTED_CHARACTERS = 20_000;
const MAX_PROBLEM_CHARACTERS = 500;

/** Models put JSON in a code block or between sentences, and leave the quotes off a lone string. */
function valueIn(text: string): unknown {
  const block = /```\w*\s([\s\S]*)```/.exec(text)?.[1] ?? "";
  const bracketed = text.slice(text.search(/[[{]/), Math.max(text.lastIndexOf("}"), text.lastIndexOf("]")) + 1);
  for (const part of [text, block, bracketed]) {
    const value = jsonIn(part);
    if (value !== undefined) return value;
  }
  return undefined;
}

async function read(schema: ReplySchema, text: string): Promise<Fitted> {
  const value = valueIn(text);
  const fitted = value === undefined ? { problem: "It is not JSON" } : await schema.fit(value);
  if ("value" in fitted || schema.json.type !== "string") return fitted;
  return typeof value === "string" ? fitted : schema.fit(text.trim());
}

async function pretend(schema: ReplySchema): Promise<unknown> {
  const fitted = await schema.fit(pretendValue(schema.json));
  if ("value" in fitted) return fitted.value;
  throw new Error(
    `No pretend reply fits this schema: ${fitted.problem}. Give that part examples, as in zod's .meta({ examples: [value] })`,
  );
}

export async function generate(options: unknown, send: Send): Promise<unknown> {
  if (!isObject(options)) throw new TypeError('Give ctx.ai.generate an object, as in { prompt: "..." }');
  if (options.schema === undefined) {
    const answer = await send<AiAnswer>({ ...options, rejected: undefined });
    return "text" in answer ? answer.text : PRETEND_TEXT;
  }
  const schema = replySchemaOf(options.schema);
  for (let rejected: AiRequest["rejected"]; ; ) {
    const answer = await send<AiAnswer>({ ...options, schema: schema.json, rejected });
    if (!("text" in answer)) return pretend(schema);
    const fitted = await read(schema, answer.text);
    if ("value" in fitted) return fitted.value;
    const problem = clip(fitted.problem, MAX_PROBLEM_CHARACTERS);
    if (rejected) throw new Error(`The AI's reply did not fit the schema, in two tries: ${problem}`);
    rejected = { reply: clip(answer.text, MAX_REJECTED_CHARACTERS), problem };
  }
}

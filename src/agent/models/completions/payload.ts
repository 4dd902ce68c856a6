import type { Message } from "@earendil-works/pi-ai";
import * as z from "zod";
import { parseJson } from "../json-values.ts";

const Limit = z.object({ max_tokens: z.number().optional(), max_completion_tokens: z.number().optional() });

/** The most tokens that a request asks for, once pi-ai has fitted that to the context. */
export function maxTokensOf(payload: unknown): number | undefined {
  const limit = Limit.safeParse(payload).data;
  return limit?.max_tokens ?? limit?.max_completion_tokens;
}

const Extra = z.object({ extra_content: z.looseObject({}) });

const Payload = z.looseObject({
  messages: z.array(z.looseObject({ tool_calls: z.array(z.looseObject({ id: z.string() })).optional() })),
});

/** Gemini signs its calls in `extra_content`, and refuses a history in which they lack it. */
export function withExtras(payload: unknown, messages: Message[], modelId: string): unknown {
  const extras = new Map<string, object>();
  for (const message of messages) {
    if (message.role !== "assistant" || message.model !== modelId) continue;
    for (const part of message.content) {
      if (part.type !== "toolCall" || !part.thoughtSignature) continue;
      const extra = Extra.safeParse(parseJson(part.thoughtSignature)).data;
      if (extra) extras.set(part.id, extra);
    }
  }
  if (extras.size === 0) return payload;
  const body = Payload.parse(payload);
  for (const call of body.messages.flatMap(({ tool_calls }) => tool_calls ?? []))
    Object.assign(call, extras.get(call.id));
  return body;
}

import * as z from "zod";
import type { Fragment } from "./calls.ts";

const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? "");

const FunctionPart = z.object({
  name: Text,
  arguments: z
    .unknown()
    .optional()
    .transform((value) => (typeof value === "string" ? value : value == null ? "" : JSON.stringify(value))),
});

const CallPart = z
  .object({
    index: z.number().optional().catch(undefined),
    id: z.union([Text, z.number().transform(String)]),
    function: FunctionPart.nullish(),
    extra_content: z.unknown().optional(),
  })
  .transform(
    ({ index, id, function: part, extra_content }): Fragment => ({
      index,
      id: id ?? "",
      name: part?.name ?? "",
      text: part?.arguments ?? "",
      extra: extra_content,
    }),
  );

/** Mistral sends a list of parts, of which some are reasoning. */
const Parts = z
  .array(z.object({ type: Text, text: Text }))
  .transform((parts) => parts.map(({ type, text }) => (type === "text" ? text : "")).join(""));

const Delta = z
  .looseObject({
    content: z.union([z.string(), Parts]).nullish(),
    refusal: Text,
    tool_calls: z.array(CallPart).nullish(),
    function_call: FunctionPart.nullish(),
  })
  .transform(({ content, refusal, tool_calls, function_call, ...reasoning }) => {
    const legacy: Fragment[] = function_call
      ? [{ id: "", name: function_call.name, text: function_call.arguments }]
      : [];
    // Some gateways fill every chunk with a blank call.
    const fragments = (tool_calls?.length ? tool_calls : legacy).filter(
      ({ id, name, text, extra }) => id || name || text || extra,
    );
    return { said: { ...reasoning, content: content || refusal }, fragments };
  });

const Choice = z.looseObject({
  delta: Delta.nullish(),
  message: Delta.nullish(),
  finish_reason: Text,
  error: z.unknown().optional(),
});

/** A chunk of a Chat Completions stream, or a whole reply, in any of the shapes that servers give it. */
export const Chunk = z.looseObject({
  choices: z.array(Choice).nullish(),
  usage: z.looseObject({ completion_tokens: z.number().nullish() }).nullish(),
  error: z.unknown().optional(),
});
export type Chunk = z.infer<typeof Chunk>;

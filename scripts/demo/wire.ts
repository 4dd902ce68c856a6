import * as z from "zod";
import type { Answer, ModelMessage, ModelRequest } from "./script.ts";

/** An answer with its calls' ids and its usage filled in. */
export interface Outgoing extends Answer {
  text: string;
  encodedCalls: { id: string; name: string; arguments: string }[];
  usage: { input: number; output: number };
}

/** One of OpenAI's two streaming protocols. */
export interface Wire {
  parse(body: unknown): Omit<ModelRequest, "path" | "key" | "body">;
  opening(answer: Outgoing): object[];
  closing(answer: Outgoing): (object | "[DONE]")[];
}

const Part = z.object({
  text: z.string().optional(),
  image_url: z.union([z.string(), z.object({ url: z.string() }).transform(({ url }) => url)]).optional(),
});

const Content = z
  .union([z.string().transform((text) => [Part.parse({ text })]), z.array(Part)])
  .nullish()
  .transform((parts) => ({
    text: (parts ?? []).flatMap(({ text }) => text ?? []).join("\n"),
    images: (parts ?? []).flatMap(({ image_url }) => image_url ?? []),
  }));

const JsonText = z.string().refine((text) => typeof JSON.parse(text) === "object");
const FunctionTool = z.object({ name: z.string(), parameters: z.object({ type: z.literal("object") }) });
const Instruction = z.object({ role: z.enum(["system", "developer"]), content: Content });
const User = z.object({ role: z.literal("user"), content: Content });
const Common = z.object({ model: z.string(), stream: z.literal(true) });

const pieces = (text: string) => text.match(/[\s\S]{1,4000}/gu) ?? [];

const CompletionsBody = Common.extend({
  tools: z.array(z.object({ function: FunctionTool })).default([]),
  messages: z.array(
    z.union([
      Instruction,
      User,
      z.object({
        role: z.literal("assistant"),
        content: Content,
        tool_calls: z.array(z.object({ id: z.string(), function: z.object({ arguments: JsonText }) })).default([]),
      }),
      z.object({ role: z.literal("tool"), tool_call_id: z.string(), content: Content }),
    ]),
  ),
});

const chunk = (delta: object, finish_reason: string | null = null) => ({
  id: "chatcmpl-scripted",
  object: "chat.completion.chunk",
  choices: [{ index: 0, delta, finish_reason }],
});

export const completions: Wire = {
  parse(body) {
    const { model, tools, messages: given } = CompletionsBody.parse(body);
    let system = "";
    const messages: ModelMessage[] = [];
    for (const message of given) {
      const { text, images } = message.content;
      if (message.role === "user") messages.push({ role: "user", text, images });
      else if (message.role === "tool") messages.push({ role: "tool", text, callId: message.tool_call_id });
      else if (message.role === "assistant")
        messages.push({ role: "assistant", text, callIds: message.tool_calls.map(({ id }) => id) });
      else system += text;
    }
    return { model, system, messages, tools: tools.map((tool) => tool.function.name) };
  },
  opening: ({ text }) => [chunk({ role: "assistant" }), ...pieces(text).map((content) => chunk({ content }))],
  closing: ({ encodedCalls, cutOff, usage }) => [
    ...encodedCalls.map(({ id, ...call }, index) =>
      chunk({ tool_calls: [{ index, id, type: "function", function: call }] }),
    ),
    chunk({}, cutOff ? "length" : encodedCalls.length > 0 ? "tool_calls" : "stop"),
    { ...chunk({}), choices: [], usage: { prompt_tokens: usage.input, completion_tokens: usage.output } },
    "[DONE]",
  ],
};

const ResponsesBody = Common.extend({
  store: z.literal(false),
  tools: z.array(FunctionTool).default([]),
  input: z.array(
    z.union([
      Instruction,
      User,
      z.object({ role: z.literal("assistant"), content: Content }),
      z.object({ type: z.literal("reasoning"), encrypted_content: z.string() }),
      z.object({ type: z.literal("function_call"), call_id: z.string(), arguments: JsonText }),
      z.object({ type: z.literal("function_call_output"), call_id: z.string(), output: Content }),
    ]),
  ),
});

const messageItem = (text: string) => ({
  type: "message",
  id: "msg_scripted",
  role: "assistant",
  content: text ? [{ type: "output_text", text, annotations: [] }] : [],
});

export const responses: Wire = {
  parse(body) {
    const { model, tools, input } = ResponsesBody.parse(body);
    let system = "";
    const messages: ModelMessage[] = [];
    for (const item of input) {
      const last = messages.at(-1);
      if ("encrypted_content" in item) continue;
      if ("role" in item) {
        if (item.role === "user") messages.push({ role: "user", ...item.content });
        else if (item.role === "assistant") messages.push({ role: "assistant", text: item.content.text, callIds: [] });
        else system += item.content.text;
      } else if (item.type === "function_call_output") {
        messages.push({ role: "tool", text: item.output.text, callId: item.call_id });
      } else if (last?.role === "assistant") last.callIds.push(item.call_id);
      else messages.push({ role: "assistant", text: "", callIds: [item.call_id] });
    }
    return { model, system, messages, tools: tools.map(({ name }) => name) };
  },
  opening: ({ text }) => [
    { type: "response.created", response: { id: "resp_scripted" } },
    ...(text ? [{ type: "response.output_item.added", output_index: 0, item: messageItem("") }] : []),
    ...pieces(text).map((delta) => ({ type: "response.output_text.delta", output_index: 0, content_index: 0, delta })),
  ],
  closing({ text, encodedCalls, cutOff, usage }) {
    const calls = encodedCalls.flatMap(({ id, ...call }, index) => {
      const output_index = index + 1;
      const item = { type: "function_call", id: `fc_${id}`, call_id: id, ...call };
      return [
        { type: "response.output_item.added", output_index, item: { ...item, arguments: "" } },
        { type: "response.function_call_arguments.delta", output_index, delta: call.arguments },
        { type: "response.output_item.done", output_index, item },
      ];
    });
    const status = cutOff ? "incomplete" : "completed";
    const response = {
      id: "resp_scripted",
      status,
      incomplete_details: cutOff ? { reason: "max_output_tokens" } : null,
      usage: { input_tokens: usage.input, output_tokens: usage.output, total_tokens: usage.input + usage.output },
    };
    const message = text ? [{ type: "response.output_item.done", output_index: 0, item: messageItem(text) }] : [];
    return [...message, ...calls, { type: `response.${status}`, response }];
  },
};

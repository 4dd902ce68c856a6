import type { RawStream } from "./scripted-model.ts";

// The parts of a Chat Completions stream, for putting together those that real servers send.

export const END = "data: [DONE]\n\n";

export const delta = (fields: object, finish_reason: string | null = null) => ({
  choices: [{ index: 0, delta: fields, finish_reason }],
});
export const finish = (reason: string) => delta({}, reason);
export const usage = (prompt_tokens: number, completion_tokens: number) => ({
  choices: [],
  usage: { prompt_tokens, completion_tokens },
});

/** A chunk with a piece of one call. */
export const piece = (index: unknown, id: unknown, name: unknown, args: unknown) =>
  delta({ tool_calls: [{ index, id, function: { name, arguments: args } }] });

export const stream = (...events: RawStream["events"]): RawStream => ({ events });
export const calling = (...events: RawStream["events"]) => stream(...events, finish("tool_calls"), END);

/** Text that arrives three characters at a time. */
export const saying = (text: string, reason = "stop") =>
  stream(...text.match(/.{1,3}/gsu).map((content) => delta({ content })), finish(reason), END);

import type { AssistantMessage, Message } from "@earendil-works/pi-ai";

/** Marks the first reply after a provider refused the reasoning before it. */
const REASONING_DROPPED = "builder.reasoning_dropped";

/** Reasoning is sealed for one account of the provider's, and a gateway may have moved on to another. */
export const STALE_REASONING =
  /encrypted[_ ]content|signature\W+in\W+thinking|(?:corrupted|invalid) thought.signature|\brs_\w+\W.{0,20}not found/i;

const isBlank = (message: Message) =>
  message.role === "assistant" &&
  message.content.every((part) => part.type === "thinking" || (part.type === "text" && part.text.trim() === ""));

/** pi-ai sends another model's replies without their reasoning, and without the ids and signatures that refer to it. */
const disowned = (message: Message): Message => (message.role === "assistant" ? { ...message, model: "" } : message);

export const withoutReasoning = (messages: Message[]): Message[] => messages.map(disowned);

export const hasReasoning = (messages: Message[], modelId: string): boolean =>
  messages.some((message) => message.role === "assistant" && message.model === modelId);

export function markReasoningDropped(reply: AssistantMessage): void {
  reply.diagnostics = [{ type: REASONING_DROPPED, timestamp: reply.timestamp }];
}

/** A history without what providers refuse: reasoning that was refused before, and replies that hold nothing else. */
export function replayable(messages: Message[]): Message[] {
  const mark = messages.findLastIndex(
    (message) => message.role === "assistant" && message.diagnostics?.some(({ type }) => type === REASONING_DROPPED),
  );
  return messages.map((message, at) => (at < mark ? disowned(message) : message)).filter((one) => !isBlank(one));
}

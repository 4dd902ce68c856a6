import type { AssistantMessage, Message, Tool } from "@earendil-works/pi-ai";
import { getCurrentTools } from "@earendil-works/pi-ai/utils/transcript";
import { randomId } from "../../lib/digest.ts";
import { readProse, shownSoFar } from "./prose.ts";
import { endsInCall, isJsonCall, readWrittenCalls, toolNamed } from "./written-calls.ts";

/** The provider failed the request because it could not read the model's call. */
const UNREADABLE_CALL = /MALFORMED_FUNCTION_CALL|tool_use_failed|error parsing tool call/i;

export const callsIn = (message: Message) =>
  message.role === "assistant" ? message.content.filter((part) => part.type === "toolCall") : [];

const textsIn = ({ content }: AssistantMessage) => content.filter((part) => part.type === "text");

/** Results find their calls by id, and some servers send none, or the same ones in every reply. */
function nameCalls(reply: AssistantMessage, history: Message[]): void {
  // The Responses API's ids have a second part, which results do not repeat.
  const ownPart = ({ id }: { id: string }) => id.split("|")[0];
  const seen = new Set(["", ...history.flatMap(callsIn).map(ownPart)]);
  for (const call of callsIn(reply)) {
    // Mistral takes nine letters or digits, and nothing else.
    if (seen.has(ownPart(call))) call.id = randomId(5).slice(0, 9);
    seen.add(ownPart(call));
  }
}

/** Makes calls of those that end a reply as text. */
function takeWrittenCalls(reply: AssistantMessage, tools: Tool[]): void {
  const part = textsIn(reply).at(-1);
  if (!part) return;
  const { said, written } = readProse(part.text);
  const calls = readWrittenCalls(written || said, tools);
  if (!calls) return;
  part.text = written ? said.trimEnd() : "";
  // Some servers send a call both ways.
  if (callsIn(reply).length === 0) reply.content.push(...calls);
}

/** Turns a reply as it came into what the model meant. A reply that was cut off or that failed gets no call to run. */
export function mendReply(reply: AssistantMessage, history: Message[]): void {
  const tools = getCurrentTools(history);
  for (const part of textsIn(reply)) {
    const { said, written } = readProse(part.text);
    part.text = said + written;
  }
  if (reply.stopReason === "stop" || reply.stopReason === "toolUse") {
    takeWrittenCalls(reply, tools);
    if (callsIn(reply).length > 0 || endsInCall(textsIn(reply).at(-1)?.text ?? "", tools)) reply.stopReason = "toolUse";
  } else if (reply.stopReason === "error" && UNREADABLE_CALL.test(reply.errorMessage ?? "")) {
    reply.content = textsIn(reply);
    reply.stopReason = "toolUse";
    delete reply.errorMessage;
  }
  for (const call of callsIn(reply)) call.name = toolNamed(call.name, tools)?.name ?? call.name;
  nameCalls(reply, history);
}

/** Gives what the chat shows of each state of one reply, while it streams. */
export function replyViewer(): (partial: AssistantMessage) => AssistantMessage {
  const shown = new WeakMap<object, { length: number; text: string }>();
  const view = (part: AssistantMessage["content"][number]) => {
    if (part.type !== "text") return part;
    const { length } = part.text;
    const known = shown.get(part);
    const text = known?.length === length ? known.text : shownSoFar(part.text);
    shown.set(part, { length, text });
    return { ...part, text };
  };
  return (partial) => ({ ...partial, content: partial.content.map(view) });
}

/** Why a reply that ended a turn is no answer. */
export type Flaw = "cut_short" | "empty" | "lost_call";

export function flawOf(reply: AssistantMessage): Flaw | undefined {
  if (reply.stopReason === "length") return "cut_short";
  const texts = textsIn(reply).map(({ text }) => text);
  const triedToCall =
    reply.stopReason === "toolUse" || texts.some((text) => readProse(text).written || isJsonCall(text));
  if (triedToCall) return "lost_call";
  return texts.join("").trim() === "" ? "empty" : undefined;
}

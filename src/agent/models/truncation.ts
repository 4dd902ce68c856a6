import type { Message, Usage } from "@earendil-works/pi-ai";
import { getSystemMessageText } from "@earendil-works/pi-ai/utils/text";
import { getCurrentTools } from "@earendil-works/pi-ai/utils/transcript";
import { callsIn } from "./replies.ts";

/** No server's context is this small, so a lower count is of something else. */
const MIN_COUNT = 1024;

/** Prose and code have three to five characters in a token. */
const MOST_CHARACTERS_PER_TOKEN = 5;
const IMPOSSIBLE_CHARACTERS_PER_TOKEN = 7;

export const promptTokens = ({ input, cacheRead, cacheWrite }: Usage): number => input + cacheRead + cacheWrite;

/** One token can hold a long indent or rule. */
const lengthOf = (texts: string[]) => texts.reduce((sum, text) => sum + text.replace(/(.)\1+/gs, "$1").length, 0);

function textsIn(message: Message): string[] {
  if (message.role === "system") return [getSystemMessageText(message)];
  if (typeof message.content === "string") return [message.content];
  return message.content.flatMap((part) => (part.type === "text" ? part.text : []));
}

/** Ollama keeps a whole context, or half of one and two tokens. Contexts are mostly powers of two. */
const isAtCut = (tokens: number) => Math.abs(tokens - 2 ** Math.round(Math.log2(tokens))) <= 2;

/**
 * Whether a server's count of a prompt shows that it dropped a part. `suspected` may also be a server that leaves the
 * tokens of its cache out of the count.
 */
export function truncationOf(messages: Message[], usage: Usage): "certain" | "suspected" | undefined {
  const counted = promptTokens(usage);
  if (counted < MIN_COUNT) return undefined;
  const text = lengthOf(messages.flatMap(textsIn));
  if (isAtCut(counted)) {
    const json = [getCurrentTools(messages), ...messages.flatMap(callsIn).map((call) => call.arguments)];
    if (counted * MOST_CHARACTERS_PER_TOKEN < text + lengthOf(json.map((one) => JSON.stringify(one)))) return "certain";
  }
  return counted * IMPOSSIBLE_CHARACTERS_PER_TOKEN < text ? "suspected" : undefined;
}

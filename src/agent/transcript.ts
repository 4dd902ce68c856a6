import type { AssistantMessage, ToolCall, ToolResultMessage } from "@earendil-works/pi-ai";
import {
  CompactionEntry,
  defineEntry,
  type EntryRecord,
  type LiveState,
  ResetEntry,
  ToolResultEntry,
} from "@earendil-works/pi-durable";
import * as z from "zod";
import { clip } from "../lib/words.ts";
import { Screenshot } from "../protocol/browser.ts";
import type { ChatItem, ToolState } from "../protocol/chat.ts";
import { PackageChange } from "../protocol/package-changes.ts";
import { classifyFailure, providerWords } from "./models/failures.ts";

const MAX_DETAIL_CHARACTERS = 20_000;
const MAX_SUBJECT_CHARACTERS = 2000;

export const MessageEntry = defineEntry<{ runId: string; text: string; attachments: string[] }>("builder.message");
export const NoticeEntry = defineEntry<{ text: string; detail: string }>("builder.notice");

/** The codes of the results that pi writes for a call that did not run to its end. */
const CUT_SHORT = ["aborted", "abandoned", "interrupted", "restart_limit"];

export const textIn = (content: string | readonly { type: string; text?: string }[] = ""): string =>
  typeof content === "string" ? content : content.flatMap(({ text }) => (text ? [text] : [])).join("\n");

const stringIn = (value: unknown, name: string): string => {
  const member: unknown = Reflect.get(Object(value), name);
  return typeof member === "string" ? member : "";
};

const Shots = z.object({ screenshots: z.array(Screenshot) });
const Packages = z.object({ packages: z.array(PackageChange) });

interface Outcome {
  result: ToolResultMessage;
  state: ToolState;
}

/** The results that follow one reply, by call. */
function outcomesAfter(entries: readonly EntryRecord[], index: number): Map<string, Outcome> {
  const outcomes = new Map<string, Outcome>();
  for (let at = index + 1; at < entries.length; at++) {
    const entry = entries[at];
    const result = entry?.model?.[0];
    if (result?.role === "assistant") break;
    if (!entry || result?.role !== "toolResult" || !ToolResultEntry.is(entry)) continue;
    const cutShort = entry.data.diagnostics.some(({ code = "" }) => CUT_SHORT.includes(code));
    outcomes.set(result.toolCallId, { result, state: cutShort ? "interrupted" : result.isError ? "failed" : "done" });
  }
  return outcomes;
}

function toolItem(id: string, call: ToolCall, state: ToolState, result?: ToolResultMessage): ChatItem {
  const written = state === "failed" ? "" : stringIn(result?.details, "patch") || stringIn(call.arguments, "content");
  const subject = stringIn(call.arguments, call.name === "bash" ? "command" : call.name === "ask" ? "why" : "path");
  return {
    id,
    kind: "tool",
    name: clip(call.name, 100),
    subject: clip(subject, MAX_SUBJECT_CHARACTERS),
    detail: clip(written || textIn(result?.content).replace(/<\/?harness>\n?/g, ""), MAX_DETAIL_CHARACTERS),
    state,
    screenshots: Shots.safeParse(result?.details).data?.screenshots,
    packages: Packages.safeParse(result?.details).data?.packages,
  };
}

/**
 * A reply's items are named after the entry before it, so that they keep their ids when the streamed reply is stored.
 * `outcomes` is missing while it streams.
 */
function replyItems(
  after: number,
  reply: AssistantMessage,
  isCurrent: boolean,
  outcomes?: Map<string, Outcome>,
): ChatItem[] {
  const brokeOff = reply.stopReason === "error" || reply.stopReason === "aborted" || reply.stopReason === "length";
  const items = reply.content.flatMap((part, index): ChatItem[] => {
    const id = `${after}.${index}`;
    if (part.type === "toolCall") {
      const outcome = outcomes?.get(part.id);
      const pending = !outcomes || (isCurrent && !brokeOff) ? "running" : "interrupted";
      return [toolItem(id, part, outcome?.state ?? pending, outcome?.result)];
    }
    if (part.type !== "text" || part.text.trim() === "") return [];
    const state = !outcomes ? "streaming" : brokeOff ? "interrupted" : "done";
    return [{ id, kind: "assistant", text: part.text, state }];
  });
  if (reply.stopReason === "error" && classifyFailure(reply.errorMessage ?? "") === "unavailable") {
    items.push({
      id: `${after}.error`,
      kind: "notice",
      text: "The model did not answer",
      detail: providerWords(reply.errorMessage ?? ""),
    });
  }
  return items;
}

function otherItem(entry: EntryRecord): ChatItem | undefined {
  const id = String(entry.id);
  const handedOver = () => clip(textIn(entry.model?.[0]?.content), MAX_DETAIL_CHARACTERS);
  if (MessageEntry.is(entry)) return { id, kind: "user", ...entry.data };
  if (NoticeEntry.is(entry))
    return { id, kind: "notice", text: entry.data.text, detail: entry.data.detail || undefined };
  if (entry.kind === CompactionEntry.kind) {
    return { id, kind: "notice", text: "Earlier messages were summarised to make room", detail: handedOver() };
  }
  if (entry.kind === ResetEntry.kind) {
    return {
      id,
      kind: "notice",
      text: "The model now sees only this outline of earlier messages",
      detail: handedOver(),
    };
  }
  return undefined;
}

function liveItems(after: number, { generation, compactions }: LiveState): ChatItem[] {
  const items = generation?.message ? replyItems(after, generation.message as AssistantMessage, true) : [];
  const retry = generation?.retry ?? compactions?.[0]?.retry;
  if (compactions?.length) items.push({ id: `${after}.summary`, kind: "notice", text: "Summarising earlier messages" });
  if (retry)
    items.push({
      id: `${after}.retry`,
      kind: "notice",
      text: "Waiting a moment to try again",
      detail: providerWords(retry.error),
    });
  return items;
}

/** A stretch of a transcript as the chat shows it. `before` is the entry before it, and `live` is given for its end. */
export function chatItems(entries: readonly EntryRecord[], before = 0, live: LiveState = {}): ChatItem[] {
  const lastReply = entries.findLastIndex(({ model }) => model?.[0]?.role === "assistant");
  const stored = entries.flatMap((entry, index) => {
    const reply = entry.model?.[0];
    if (reply?.role !== "assistant") return otherItem(entry) ?? [];
    const isCurrent = index === lastReply && live.tools !== undefined;
    return replyItems(entries[index - 1]?.id ?? before, reply, isCurrent, outcomesAfter(entries, index));
  });
  return [...stored, ...liveItems(entries.at(-1)?.id ?? before, live)];
}

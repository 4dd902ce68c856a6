import { BACKGROUND_CONTEXT as context } from "@earendil-works/chord/context";
import {
  type Conversation,
  type ConversationView,
  type EntryId,
  type EntryRecord,
  type Harness,
  LiveDoc,
  type LiveState,
  ToolResultEntry,
} from "@earendil-works/pi-durable";
import type { ChatItem, ChatPage } from "../protocol/chat.ts";
import type { ProjectEvent } from "../protocol/events.ts";
import { chatItems } from "./transcript.ts";

const PAGE_ENTRIES = 100;

/** A page of a chat's items: the newest, or those up to the entry `upTo`. */
export async function readItems(
  harness: Harness,
  conversation: Conversation,
  upTo?: number,
): Promise<Omit<ChatPage, "runs">> {
  const newestFirst: EntryRecord[] = [];
  let before: EntryId | undefined;
  let maxEntryId = upTo as EntryId | undefined;
  do {
    const { items } = await conversation.entries({ maxEntryId }, PAGE_ENTRIES + 1, undefined, context);
    newestFirst.push(...items.slice(0, PAGE_ENTRIES));
    before = maxEntryId = items[PAGE_ENTRIES]?.id;
    // A page never starts between a call and its result.
  } while (before !== undefined && newestFirst.every(({ kind }) => kind === ToolResultEntry.kind));
  while (newestFirst.at(-1)?.kind === ToolResultEntry.kind) before = newestFirst.pop()?.id;

  const live = upTo === undefined ? await harness.snapshot(LiveDoc, conversation.id, context) : undefined;
  return {
    items: chatItems(newestFirst.reverse(), before, live),
    before: before === undefined ? null : String(before),
  };
}

/** Shows or takes away the word that a request has long had no answer. It is not stored. */
export function silenceEvent(providerName: string, isSilent: boolean): ProjectEvent {
  const id = "silence";
  if (!isSilent) return { type: "items", items: [], removed: [id] };
  const text = `Still waiting for ${providerName}. You can stop the run and pick another model`;
  return { type: "items", items: [{ id, kind: "notice", text }], removed: [] };
}

const isSame = (a: ChatItem | undefined, b: ChatItem) =>
  a !== undefined && Object.entries(b).every(([name, value]) => Reflect.get(a, name) === value);

/** Sends what changes in a conversation, until the function that it gives is called. */
export async function followItems(conversation: Conversation, send: (event: ProjectEvent) => void) {
  const itemsOf = ({ entries, before, docs }: ConversationView) =>
    new Map(chatItems(entries, before, docs["pi.live"] as LiveState).map((item) => [item.id, item]));

  // The window only grows, so an item that leaves it has really gone.
  const watch = await conversation.watch(context, { min: PAGE_ENTRIES, max: Number.MAX_SAFE_INTEGER });
  let sent = itemsOf(watch.value);
  const update = (view: ConversationView) => {
    const current = itemsOf(view);
    const items = [...current.values()].filter((item) => !isSame(sent.get(item.id), item));
    const removed = [...sent.keys()].filter((id) => !current.has(id));
    sent = current;
    if (items.length + removed.length > 0) send({ type: "items", items, removed });
  };
  watch.start(async (call) => {
    if (call.kind === "value") update(call.value);
  });
  return async () => {
    await watch.stop();
    // A watch that stops drops the changes that it had yet to deliver.
    const last = await conversation.watch(context, {
      from: watch.value.entries[0]?.id,
      min: PAGE_ENTRIES,
      max: Number.MAX_SAFE_INTEGER,
    });
    update(last.value);
    await last.stop();
  };
}

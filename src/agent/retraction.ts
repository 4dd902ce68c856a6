import { BACKGROUND_CONTEXT as context } from "@earendil-works/chord/context";
import type { ContextEdit, Conversation, EntryId, EntryRecord } from "@earendil-works/pi-durable";
import { clock } from "../lib/clock.ts";
import type { RunRecord } from "./records/runs.ts";
import { MessageEntry, NoticeEntry } from "./transcript.ts";

const PAGE_ENTRIES = 100;

const SENT_AGAIN = "(The person sent this message again, further down. What follows is an earlier attempt at it.)";

async function* newestFirst(conversation: Conversation): AsyncGenerator<EntryRecord> {
  let maxEntryId: EntryId | undefined;
  do {
    const { items } = await conversation.entries({ maxEntryId }, PAGE_ENTRIES + 1, undefined, context);
    yield* items.slice(0, PAGE_ENTRIES);
    maxEntryId = items[PAGE_ENTRIES]?.id;
  } while (maxEntryId !== undefined);
}

/** pi leaves a reply that failed or was stopped out of the model's history. */
function isAnswer({ model }: EntryRecord): boolean {
  const reply = model?.[0];
  return reply?.role === "assistant" && reply.stopReason !== "error" && reply.stopReason !== "aborted";
}

/**
 * What takes a run's message out of the model's history. Later messages go too if nothing has answered them, as when one
 * bad key failed a whole queue: the model would otherwise act on them now, and again when each is retried.
 */
async function editsFor(conversation: Conversation, runId: string): Promise<ContextEdit[]> {
  const edits: ContextEdit[] = [];
  let isTrailing = true;
  let turn = { isAnswered: false, prompts: [] as EntryId[] };
  for await (const entry of newestFirst(conversation)) {
    if (isAnswer(entry)) turn.isAnswered = true;
    if (NoticeEntry.is(entry)) turn.prompts.push(entry.id);
    if (!MessageEntry.is(entry)) continue;

    const omissions = [entry.id, ...turn.prompts].map((target): ContextEdit => ({ target, action: "omit" }));
    if (entry.data.runId === runId) {
      const messages = [{ role: "user" as const, content: SENT_AGAIN, timestamp: clock.now() }];
      return [
        ...edits,
        ...(turn.isAnswered ? [{ target: entry.id, action: "replace" as const, messages }] : omissions),
      ];
    }
    isTrailing &&= !turn.isAnswered;
    if (isTrailing) edits.push(...omissions);
    turn = { isAnswered: false, prompts: [] };
  }
  return [];
}

/** Before a message that is sent again, so that the model reads it once. The reader's transcript stays whole. */
export async function retractReplaced(conversation: Conversation, { run, progress }: RunRecord): Promise<void> {
  if (progress.replaces === undefined || progress.turnNumber > 0) return;
  const edits = await editsFor(conversation, progress.replaces);
  if (edits.length === 0) return;
  const entry = { kind: "builder.retraction", edits };
  await conversation.submit({ type: "write", requestId: `${run.id}:retraction`, entry }, context);
}

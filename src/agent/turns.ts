import { BACKGROUND_CONTEXT as context } from "@earendil-works/chord/context";
import {
  AssistantEntry,
  type Conversation,
  type EntryDraft,
  ResetEntry,
  type SubmissionDraft,
} from "@earendil-works/pi-durable";
import { clock } from "../lib/clock.ts";
import { clip } from "../lib/words.ts";
import { briefing } from "./briefing.ts";
import type { AgentHost } from "./host.ts";
import { type Flaw, flawOf } from "./models/replies.ts";
import type { RunRecord } from "./records/runs.ts";
import { MessageEntry, NoticeEntry, textIn } from "./transcript.ts";

const OUTLINE_ENTRIES = 200;
const OUTLINE_MESSAGES = 10;

export type TurnResult =
  | { kind: "answered"; text: string }
  | { kind: "flawed"; flaw: Flaw; text: string }
  | { kind: "failed"; reason: string; detail: string };

/** A new context that holds only an outline of the last messages, in plain text that any model takes. */
async function freshStart(conversation: Conversation): Promise<EntryDraft> {
  const { items } = await conversation.entries({}, OUTLINE_ENTRIES, undefined, context);
  const lines = items.flatMap((entry) => {
    if (MessageEntry.is(entry)) return `Person: ${clip(entry.data.text, 500)}`;
    const said = entry.kind === AssistantEntry.kind ? textIn(entry.model?.[0]?.content) : "";
    return said ? `You: ${clip(said, 300)}` : [];
  });
  const outline = `An outline of this chat so far:\n\n${lines.slice(0, OUTLINE_MESSAGES).reverse().join("\n\n")}`;
  return { kind: ResetEntry.kind, head: "self", model: [{ role: "user", content: outline, timestamp: clock.now() }] };
}

/** What a resumed run finds when the model owes nothing: the reply on which it ended. */
async function lastReply(conversation: Conversation) {
  const { items } = await conversation.entries({}, OUTLINE_ENTRIES, undefined, context);
  return items
    .map(({ model }) => model?.[0])
    .find((message) => message?.role === "assistant" && !["error", "aborted"].includes(message.stopReason));
}

const turnName = ({ run, progress }: RunRecord) => `${run.id}:${progress.turnNumber}`;

/** Whether the run's current turn is in the transcript. */
export async function wasAdmitted(conversation: Conversation | undefined, record: RunRecord): Promise<boolean> {
  const found = await conversation?.commit((tx) => tx.submissionByRequest(conversation.id, turnName(record)), context);
  return found !== undefined;
}

/** Hands the model a run's next turn, or takes up the one that it already has, and waits for its end. */
export async function takeTurn(
  host: AgentHost,
  conversation: Conversation,
  record: RunRecord,
  signal: AbortSignal,
): Promise<TurnResult> {
  const { run } = record;
  const { turn } = record.progress;
  const requestId = turnName(record);
  const submit = (draft: SubmissionDraft) => conversation.submit({ requestId, ...draft }, context);

  async function admit() {
    if (turn.kind === "continue") return submit({ type: "continue" });
    if (turn.kind === "message") {
      const { content, delivered } = await briefing(host, record);
      const data = { runId: run.id, text: run.text, attachments: run.attachments };
      const submission = await submit({ type: "input", content, entry: { kind: MessageEntry.kind, data } });
      await delivered();
      return submission;
    }
    if (turn.afresh)
      await submit({ type: "write", requestId: `${requestId}:afresh`, entry: await freshStart(conversation) });
    const data = { text: turn.text, detail: turn.detail ?? "" };
    return submit({ type: "input", content: turn.prompt, entry: { kind: NoticeEntry.kind, data } });
  }

  const submission = await admit();
  const abort = () => void conversation.abort(context).catch(console.error);
  if (signal.aborted) abort();
  signal.addEventListener("abort", abort);
  const settled = await submission.wait(context).finally(() => signal.removeEventListener("abort", abort));
  await conversation.waitForIdle(context);
  signal.throwIfAborted();

  if (settled.status === "unanswered" && settled.reason !== "nothing_to_answer") {
    return { kind: "failed", reason: settled.reason, detail: String(settled.detail ?? settled.reason) };
  }
  const answerId = settled.answer;
  const reply = answerId
    ? (await conversation.commit((tx) => tx.entry(answerId), context))?.model?.[0]
    : await lastReply(conversation);
  if (reply?.role !== "assistant") return { kind: "flawed", flaw: "empty", text: "" };
  const flaw = flawOf(reply);
  const text = textIn(reply.content);
  return flaw ? { kind: "flawed", flaw, text } : { kind: "answered", text };
}

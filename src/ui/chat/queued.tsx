import { Clock, Pause, Pencil } from "lucide-preact";
import type { Run } from "../../protocol/chat.ts";
import { waitsForForm, withoutHeld } from "../../protocol/chat-rules.ts";
import { myId } from "../account/session.ts";
import { ChatAction } from "./chat-action.tsx";
import type { ChatStore } from "./chat-store.ts";

function stateOf(run: Run, queue: Run[]) {
  if (run.editing) return { Icon: Pencil, words: "Being edited" };
  if (run.paused) return { Icon: Pause, words: "Paused" };
  if (waitsForForm(run, queue)) return { Icon: Clock, words: "Queued behind the form" };
  if (!withoutHeld(queue).includes(run)) return { Icon: Clock, words: "Queued behind an edit" };
  return { Icon: Clock, words: run.steer ? "Next, after the current step" : "Queued" };
}

/** Why a message waits, and what can be done to it. */
export function Queued({ chat, run }: { chat: ChatStore; run: Run }) {
  const button = (text: string, work: () => Promise<unknown>) => <ChatAction chat={chat} text={text} work={work} />;
  const { Icon, words } = stateOf(run, chat.unfinished.value);
  const editedId = chat.edit.runId.value;
  return (
    <p class="chat-notice">
      <Icon /> {words}
      {run.editing && editedId !== run.id && button("Keep as it is", () => chat.edit.discard(run))}
      {!run.editing && !run.steer && button(chat.activeRun.value ? "Steer now" : "Run now", () => chat.steer(run))}
      {run.author.id === myId() && !editedId && button("Edit", () => chat.edit.begin(run))}
      {!run.editing && button("Cancel", () => chat.cancel(run))}
    </p>
  );
}

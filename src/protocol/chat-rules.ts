// Apart from the schemas in chat.ts, since the page runs these and loads no schema.
import type { Run } from "./chat.ts";

/** The chat that a message with no `chatId` goes to. */
export const MAIN_CHAT = "main";

export const isUnfinished = ({ status }: Run): boolean =>
  ["queued", "running", "needs_key", "needs_answer"].includes(status);

/** A form holds its run, and the messages behind it in its chat whose senders know of forms. */
export const waitsForForm = (run: Run, queue: Run[]): boolean =>
  run.form !== undefined ||
  (run.status === "queued" &&
    !!run.forms &&
    !run.steer &&
    queue.some(({ form, chatId }) => form && chatId === run.chatId));

/** Of unfinished runs in the queue's order, those that go on without anyone's word. */
export function withoutHeld(queue: Run[]): Run[] {
  const isBehindEdit = ({ chatId }: Run, index: number) =>
    queue.slice(0, index + 1).some((ahead) => ahead.editing && !ahead.paused && ahead.chatId === chatId);
  return queue.filter((run, index) => !run.paused && !isBehindEdit(run, index) && !waitsForForm(run, queue));
}

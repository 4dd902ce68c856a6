import { counted } from "../../lib/words.ts";
import type { Run } from "../../protocol/chat.ts";
import { Notice } from "../components/notice.tsx";
import { ChatAction } from "./chat-action.tsx";
import type { ChatStore } from "./chat-store.ts";

/** Above the composer: a queue that Stop has paused, and the queued message that the composer now holds. */
export function QueueNotices({ chat, edited }: { chat: ChatStore; edited?: Run }) {
  const paused = chat.unfinished.value.filter((run) => run.paused).length;
  return (
    <>
      {paused > 0 && (
        <Notice tone="info" action={<ChatAction chat={chat} text="Resume queue" work={() => chat.resumeQueue()} />}>
          {counted(paused, "message")} paused by Stop
        </Notice>
      )}
      {edited && (
        <Notice
          tone="info"
          action={<ChatAction chat={chat} text="Discard edit" work={() => chat.edit.discard(edited)} />}
        >
          Editing a queued message. Send saves it in its place.
        </Notice>
      )}
    </>
  );
}

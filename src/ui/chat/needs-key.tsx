import { useEffect } from "preact/hooks";
import type { Run } from "../../protocol/chat.ts";
import { Button } from "../components/button.tsx";
import { Notice } from "../components/notice.tsx";
import { useTask } from "../lib/task.ts";
import { providerName } from "../models/catalog.ts";
import { askForKey, keyFor } from "../models/keys.ts";
import type { ChatStore } from "./chat-store.ts";

/** The server holds a key in memory alone, so a restart pauses a run. A browser that has the key resumes it unasked. */
export function NeedsKey({ chat, run }: { chat: ChatStore; run: Run }) {
  const task = useTask();
  const key = keyFor(run.model);
  const resume = () => task.run(() => chat.resume(run));

  // `run` is a new object after each reconnection, which tries again.
  useEffect(() => {
    if (key) resume();
  }, [key, run]);

  if (task.error.value) {
    return (
      <Notice tone="danger" action={<Button onClick={resume}>Resume</Button>}>
        {task.error.value}
      </Notice>
    );
  }
  if (key) return <Notice tone="info">Resuming with the key in this browser…</Notice>;
  return (
    <Notice tone="warning" action={<Button onClick={() => askForKey(run.model)}>Add key</Button>}>
      Paused. It needs your {providerName(run.model)} key to go on.
    </Notice>
  );
}

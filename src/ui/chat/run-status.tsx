import { CircleSlash, Clock, CornerDownRight } from "lucide-preact";
import type { Run } from "../../protocol/chat.ts";
import { Button, Spinner } from "../components/button.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { currentModel, sameModel } from "../models/catalog.ts";
import { askForKey } from "../models/keys.ts";
import type { ChatStore } from "./chat-store.ts";
import { NeedsKey } from "./needs-key.tsx";
import { Verdict } from "./verdict.tsx";

interface RunProps {
  chat: ChatStore;
  run: Run;
}

/** The next step for a run that ended early. A run keeps its model, so another model gets the message anew. */
function GoOn({ chat, run }: RunProps) {
  const button = (text: string, work: () => Promise<unknown>) => (
    <Button busy={chat.asking.busy.value} onClick={() => chat.asking.run(work)}>
      {text}
    </Button>
  );
  if (!sameModel(run.model, currentModel.value))
    return button("Send again", () => chat.send(run.text, run.attachments));
  if (run.failure === "bad_key")
    return button("Change key", async () => (await askForKey(run.model)) && chat.resume(run));
  return button(run.status === "failed" ? "Retry" : "Continue", () => chat.resume(run));
}

/** What closes a turn: the work going on, or how it ended. Only the latest turn can go on. */
export function RunStatus({ chat, run, latest }: RunProps & { latest: boolean }) {
  const goOn = latest && <GoOn chat={chat} run={run} />;
  switch (run.status) {
    case "queued":
      return (
        <p class="chat-notice">
          <Clock /> {run.steer ? "Next, after the current step" : "Queued"}
          {!run.steer && <Button onClick={() => chat.asking.run(() => chat.steer(run))}>Steer now</Button>}
          <Button onClick={() => chat.asking.run(() => chat.stop(run))}>Cancel</Button>
        </p>
      );
    case "running":
      return (
        <p class="chat-notice">
          <Spinner /> {run.checking ? "Checking the app…" : "Working…"}
        </p>
      );
    case "needs_key":
      return <NeedsKey chat={chat} run={run} />;
    case "stopped":
      if (run.failure === "steered") {
        return (
          <p class="chat-notice">
            <CornerDownRight /> Gave way to your next message
          </p>
        );
      }
      return run.error ? (
        <Notice tone="warning" action={goOn}>
          {run.error}
        </Notice>
      ) : (
        <p class="chat-notice">
          <CircleSlash /> Stopped {goOn}
        </p>
      );
    case "failed":
      return <Problem text={run.error ?? "The run failed."} action={goOn} />;
    case "done":
      return <Verdict run={run} />;
  }
}

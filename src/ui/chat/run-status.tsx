import { CircleSlash, Clock, CornerDownRight } from "lucide-preact";
import type { Run } from "../../protocol/chat.ts";
import { myId } from "../account/session.ts";
import { Button, Spinner } from "../components/button.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { currentModel, sameModel } from "../models/catalog.ts";
import { askForKey } from "../models/keys.ts";
import type { PaneProps } from "../project/project-store.ts";
import { type ChatStore, isActive } from "./chat-store.ts";
import { NeedsKey } from "./needs-key.tsx";
import { Verdict } from "./verdict.tsx";

interface RunProps {
  chat: ChatStore;
  run: Run;
}

/** The next step for a run that ended early. A run keeps its model and its author, so any other sends the message anew. */
function GoOn({ chat, run }: RunProps) {
  const button = (text: string, work: () => Promise<unknown>) => (
    <Button busy={chat.asking.busy.value} onClick={() => chat.asking.run(work)}>
      {text}
    </Button>
  );
  if (run.author.id !== myId() || !sameModel(run.model, currentModel.value))
    return button("Send again", () => chat.send(run.text, run.attachments));
  if (run.failure === "bad_key")
    return button("Change key", async () => (await askForKey(run.model)) && chat.resume(run));
  return button(run.status === "failed" ? "Retry" : "Continue", () => chat.resume(run));
}

/** The work going on, or why it ended early. Only the latest turn can go on. */
function Progress({ chat, run, latest }: RunProps & { latest: boolean }) {
  const goOn = latest && <GoOn chat={chat} run={run} />;
  switch (run.status) {
    case "queued":
      return (
        <p class="chat-notice">
          <Clock /> {run.steer ? "Next, after the current step" : "Queued"}
          {!run.steer && <Button onClick={() => chat.asking.run(() => chat.steer(run))}>Steer now</Button>}
          {run.author.id === myId() && run.attachments.length === 0 && (
            <Button onClick={() => chat.asking.run(() => chat.edit(run))}>Edit</Button>
          )}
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
      if (run.author.id === myId()) return <NeedsKey chat={chat} run={run} />;
      return (
        <Notice tone="warning">
          Paused until {run.author.name} comes back with their key. Stop it to go on without them.
        </Notice>
      );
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
      return null;
  }
}

/** What closes a turn. */
export function RunStatus({ project, run, latest }: PaneProps & { run: Run; latest: boolean }) {
  const { chat } = project;
  const hasVerdict = run.status === "done" || (!isActive(run) && run.versions !== undefined);
  return (
    <>
      {hasVerdict && <Verdict project={project} run={run} latest={latest} />}
      <Progress chat={chat} run={run} latest={latest} />
    </>
  );
}

import { CircleSlash, Clock, CornerDownRight } from "lucide-preact";
import type { Run } from "../../protocol/chat.ts";
import { isUnfinished } from "../../protocol/chat-rules.ts";
import { myId } from "../account/session.ts";
import { Spinner } from "../components/button.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { currentModel, sameModel } from "../models/catalog.ts";
import { askForKey } from "../models/keys.ts";
import type { PaneProps } from "../project/project-store.ts";
import { ChatAction } from "./chat-action.tsx";
import type { ChatStore } from "./chat-store.ts";
import { FormCard } from "./form-card.tsx";
import { NeedsKey } from "./needs-key.tsx";
import { Verdict } from "./verdict.tsx";

interface RunProps {
  chat: ChatStore;
  run: Run;
  latest: boolean;
}

/**
 * The next step for a run that ended early. Only the latest turn can go on, with its own model and author. Any other
 * sends its message anew.
 */
function GoOn({ chat, run, latest }: RunProps) {
  const button = (text: string, work: () => Promise<unknown>) => <ChatAction chat={chat} text={text} work={work} />;
  const sendAgain = () => chat.send(run.text, run.attachments, { replaces: run.id });
  if (run.author.id !== myId() || !sameModel(run.model, currentModel.value)) return button("Send again", sendAgain);
  const goOn = latest ? () => chat.resume(run) : sendAgain;
  if (run.status === "stopped") return button(latest ? "Continue" : "Send again", goOn);
  return (
    <div class="row">
      {run.failure === "bad_key" && button("Change key", async () => (await askForKey(run.model)) && goOn())}
      {button("Retry", goOn)}
    </div>
  );
}

/** The work going on, or why it ended early. */
function Progress({ project, run, latest }: PaneProps & Omit<RunProps, "chat">) {
  const { chat } = project;
  if (run.replacedBy) {
    return (
      <p class="chat-notice">
        <CornerDownRight /> Sent again below
      </p>
    );
  }
  const goOn = <GoOn chat={chat} run={run} latest={latest} />;
  switch (run.status) {
    case "queued":
      return (
        <p class="chat-notice">
          <Clock /> Waiting to go on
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
          Paused until {run.author.name} comes back with their key. To go on without them, stop it and resume the queue.
        </Notice>
      );
    case "needs_answer":
      if (run.form && run.author.id === myId())
        return <FormCard key={run.form.id} project={project} run={run} form={run.form} />;
      return (
        <Notice tone="info">
          Waiting for {run.author.name} to answer the agent's form. A message of yours takes its place.
        </Notice>
      );
    case "stopped":
      if (run.failure === "steered") {
        return (
          <p class="chat-notice">
            <CornerDownRight /> Gave way to your next message {latest && !chat.activeRun.value && goOn}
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
  const hasVerdict = run.status === "done" || (!isUnfinished(run) && run.versions !== undefined);
  return (
    <>
      {hasVerdict && <Verdict project={project} run={run} latest={latest} />}
      <Progress project={project} run={run} latest={latest} />
    </>
  );
}

import { ArrowDown, Square } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { Button } from "../components/button.tsx";
import { Problem } from "../components/notice.tsx";
import { Loading, Placeholder } from "../components/placeholder.tsx";
import { useTask } from "../lib/task.ts";
import type { PaneProps } from "../project/project-store.ts";
import { ChatList } from "./chat-list.tsx";
import { Composer } from "./composer.tsx";
import { wantedSecret } from "./drafts.ts";
import { useFollowBottom } from "./follow-bottom.ts";
import { keyPlaceOf } from "./key-offer.tsx";
import { PickedChips, withPicked } from "./picked.tsx";
import { QueueNotices } from "./queue-notices.tsx";
import { uploadPictures } from "./send-message.ts";
import { Transcript } from "./transcript.tsx";
import { UnconfirmedSends } from "./unconfirmed-sends.ts";

export function Chat({ project }: PaneProps) {
  const { chat, picked } = project;
  const { scroller, following, jump } = useFollowBottom();
  const earlier = useTask();
  const stopping = useTask();
  const waiting = chat.waitingRun.value;
  const run = chat.activeRun.value ?? waiting;
  const empty = chat.items.value.length === 0 && [...chat.runs.value.values()].every(({ withdrawn }) => withdrawn);
  const edited = chat.runs.value.get(chat.edit.runId.value);

  // Once the box has been emptied, the same words are a new message.
  const hasDraft = chat.draft.value !== "";
  useEffect(
    () => () => {
      if (hasDraft && chat.draft.peek() === "") new UnconfirmedSends(project.id, chat.id).forgetAll();
    },
    [chat, hasDraft],
  );

  const wanted = waiting?.form?.secrets[0]?.name;
  useEffect(() => {
    wantedSecret.value = wanted;
    return () => {
      wantedSecret.value = undefined;
    };
  }, [wanted]);

  const stop = run && (
    <Button icon={Square} class="stop" busy={stopping.busy.value} onClick={() => stopping.run(() => chat.stop(run))}>
      Stop
    </Button>
  );

  return (
    <section class="chat" aria-label="Chat">
      <ChatList project={project} />
      <div ref={scroller} class="chat-scroller">
        <div class="chat-content">
          {chat.before.value !== null && (
            <Button class="earlier" busy={earlier.busy.value} onClick={() => earlier.run(() => chat.loadEarlier())}>
              Show earlier messages
            </Button>
          )}
          <Problem text={earlier.error.value} />
          {!chat.loaded.value && <Loading label="Loading the chat" />}
          {chat.loaded.value && empty && (
            <Placeholder
              title="What should change?"
              text="Describe a feature, a fix or a new look. The agent edits the app, then builds and tests it."
            />
          )}
          <Transcript project={project} />
        </div>
      </div>
      <div class="chat-footer">
        {!following.value && <Button icon={ArrowDown} class="jump" label="Jump to the latest" onClick={jump} />}
        <Problem text={stopping.error.value ?? chat.asking.error.value} />
        <QueueNotices chat={chat} edited={edited} />
        <Composer
          label="Message"
          placeholder={
            waiting
              ? "Answer the form, or write here instead…"
              : run
                ? "Add a message to the queue…"
                : "Ask for a change…"
          }
          draft={edited ? chat.edit.draft : chat.draft}
          subject={picked.value}
          stop={stop}
          keyPlace={keyPlaceOf(project)}
          onSend={async ({ text, saveKeys }, pictures) => {
            jump();
            await project.saveEdits();
            await saveKeys(project.id);
            const message = await withPicked(text, picked.value);
            const attachments = await uploadPictures(project.id, pictures);
            const isSent = await (edited
              ? chat.edit.save(edited, message, attachments)
              : chat.send(message, attachments, { typed: text }));
            if (isSent) picked.value = [];
            return isSent;
          }}
        >
          <PickedChips project={project} />
        </Composer>
      </div>
    </section>
  );
}

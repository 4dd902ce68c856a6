import type { Signal } from "@preact/signals";
import type { ChatItem, Run } from "../../protocol/chat.ts";
import { isUnfinished } from "../../protocol/chat-rules.ts";
import { myId } from "../account/session.ts";
import type { PaneProps } from "../project/project-store.ts";
import { Item, UserMessage } from "./item.tsx";
import { Queued } from "./queued.tsx";
import { RunStatus } from "./run-status.tsx";

/** A person's message and all that answers it. The first turn of a page may have begun on the page before. */
interface Turn {
  id: string;
  run?: Run;
  slots: Signal<ChatItem>[];
}

/** A message that the agent has yet to take up, as against a run that is queued to go on. */
const isOnlyQueued = ({ run, slots }: Omit<Turn, "id">) => run?.status === "queued" && slots.length === 0;

function turnsOf(slots: Signal<ChatItem>[], runs: ReadonlyMap<string, Run>, unfinished: Run[]): Turn[] {
  const turns: Turn[] = [];
  for (const slot of slots) {
    const item = slot.peek();
    const last = turns.at(-1);
    if (item.kind === "user") turns.push({ id: item.runId, run: runs.get(item.runId), slots: [slot] });
    else if (last) last.slots.push(slot);
    else turns.push({ id: item.id, slots: [slot] });
  }
  const all = [...runs.values()].filter(({ withdrawn }) => !withdrawn);
  const inItems = new Set(turns.map(({ run }) => run));
  const isShown = (run: Run) => inItems.has(run) || turns[0]?.run === run;
  // A long run's own message may be pages back.
  const [first] = turns;
  const [oldest] = all;
  if (first && !first.run && oldest && oldest.status !== "queued" && !isShown(oldest)) first.run = oldest;
  // A run has no item until the agent takes its message up, and none at all if it fails before that.
  const ended = all.filter((run) => !isUnfinished(run)).slice(-1);
  const waiting = [...ended, ...unfinished].filter((run) => !isShown(run));
  return [...turns, ...waiting.map((run) => ({ id: run.id, run, slots: [] }))];
}

export function Transcript({ project }: PaneProps) {
  const { chat } = project;
  const turns = turnsOf(chat.items.value, chat.runs.value, chat.unfinished.value);
  const latest = turns.findLast((turn) => !isOnlyQueued(turn));
  return (
    <div role="log" aria-label="Conversation">
      {turns.map(({ id, run, slots }) => (
        <div key={id} class="turn">
          {run && run.author.id !== myId() && <small class="author">{run.author.name}</small>}
          {run && slots.length === 0 && <UserMessage chat={chat} text={run.text} attachments={run.attachments} />}
          {slots.map((slot) => (
            <Item key={slot.peek().id} chat={chat} slot={slot} />
          ))}
          {run &&
            (isOnlyQueued({ run, slots }) ? (
              <Queued chat={chat} run={run} />
            ) : (
              <RunStatus project={project} run={run} latest={id === latest?.id} />
            ))}
        </div>
      ))}
    </div>
  );
}

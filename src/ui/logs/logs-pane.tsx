import { type Signal, signal, useSignal } from "@preact/signals";
import { Eraser } from "lucide-preact";
import { useEffect, useMemo } from "preact/hooks";
import type { AppKind, StoredLogEntry } from "../../protocol/data.ts";
import { useFollowBottom } from "../chat/follow-bottom.ts";
import { Button } from "../components/button.tsx";
import { Checkbox } from "../components/checkbox.tsx";
import { Problem } from "../components/notice.tsx";
import { Loading, Placeholder } from "../components/placeholder.tsx";
import { useAppRevision } from "../data/app-events.ts";
import { AppSwitch, NoLiveApp, shownApp } from "../data/app-switch.tsx";
import { api } from "../lib/api.ts";
import { coalesced } from "../lib/coalesced.ts";
import { useTask } from "../lib/task.ts";
import type { PaneProps } from "../project/project-store.ts";

const KEPT_ENTRIES = 1000;

const EMPTY = {
  preview: "Use the app in Preview. Its console and its errors show here, from the page and from the server.",
  live: "The server's console and errors show here. Visitors' browsers send nothing.",
};

const TONES = { info: "", warn: "warning", error: "danger" };

const clock = new Intl.DateTimeFormat([], { timeStyle: "medium" });

interface FeedProps extends PaneProps {
  app: AppKind;
  entries: Signal<StoredLogEntry[] | undefined>;
  errorsOnly: boolean;
}

/** It listens to the app's host, since a live app never calls its project. */
function Feed({ project, app, entries, errorsOnly }: FeedProps) {
  const { scroller } = useFollowBottom();
  const task = useTask();
  const revision = useAppRevision(project, app, "log");
  const readOn = useMemo(() => {
    let after = 0;
    return coalesced(() =>
      task.run(async () => {
        const reply = await api("GET /v1/projects/{id}/apps/{app}/logs", { id: project.id, app, query: { after } });
        after = reply.entries.at(-1)?.num ?? after;
        entries.value = [...(entries.value ?? []), ...reply.entries].slice(-KEPT_ENTRIES);
      }),
    );
  }, []);
  useEffect(() => void readOn(), [revision]);

  const shown = entries.value?.filter(({ level }) => !errorsOnly || level === "error");
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must be able to reach it.
    <div ref={scroller} class="console" role="log" aria-label="Log" tabIndex={0}>
      <div>
        {!shown && !task.error.value && <Loading label="Loading the log" />}
        {shown?.length === 0 && (
          <Placeholder title={errorsOnly ? "No errors" : "Nothing logged yet"} text={EMPTY[app]} />
        )}
        {shown?.map(({ num, at, side, level, message, data }) => (
          <p key={num} class={`log-entry ${TONES[level]}`}>
            <time>{clock.format(new Date(at))}</time>
            <span class="badge">{side}</span>
            <span class="message">
              {level !== "info" && <strong>{level} </strong>}
              {message} {data}
            </span>
          </p>
        ))}
        {!project.offline.value && (
          <Problem text={task.error.value} action={<Button onClick={readOn}>Try again</Button>} />
        )}
      </div>
    </div>
  );
}

export function LogsPane({ project }: PaneProps) {
  const app = shownApp();
  const isServed = app === "preview" || Boolean(project.state.value?.live);
  const entries = useMemo(() => signal<StoredLogEntry[]>(), [app, isServed]);
  const errorsOnly = useSignal(false);
  function clear() {
    entries.value = [];
  }
  return (
    <>
      <header class="pane-bar">
        <AppSwitch project={project} />
        <div class="row end">
          <Checkbox label="Errors only" value={errorsOnly} />
          <Button variant="quiet" icon={Eraser} label="Clear the view" onClick={clear} />
        </div>
      </header>
      {!isServed ? (
        <NoLiveApp project={project} />
      ) : (
        <Feed key={app} project={project} app={app} entries={entries} errorsOnly={errorsOnly.value} />
      )}
    </>
  );
}

import { Check, CircleSlash, Clock, ShieldAlert, ShieldCheck, X } from "lucide-preact";
import type { Run } from "../../protocol/chat.ts";
import { Button, Spinner } from "../components/button.tsx";
import { Disclosure } from "../components/disclosure.tsx";
import { Problem } from "../components/notice.tsx";
import { Output } from "../components/output.tsx";
import type { ChatStore } from "./chat-store.ts";
import { NeedsKey } from "./needs-key.tsx";

function Verdict({ run: { verified, checks, error } }: { run: Run }) {
  return (
    <section class={verified ? "verdict verified" : "verdict"} aria-label="Checks">
      <header>
        {verified ? <ShieldCheck /> : <ShieldAlert />}
        <strong>{verified ? "Verified" : "Not verified"}</strong>
        <span>{verified ? "The app passes the builder's checks." : error}</span>
      </header>
      {checks.map(({ name, ok, output }) => (
        <Disclosure
          key={name}
          summary={
            <>
              {ok ? <Check class="passed" /> : <X class="failed" />}
              <code class="subject">{name}</code>
              <span class={ok ? "state" : "state failed"}>{ok ? "Passed" : "Failed"}</span>
            </>
          }
        >
          <Output text={output || "No output."} />
        </Disclosure>
      ))}
    </section>
  );
}

/** What closes a turn: the work going on, or how it ended. Only the latest turn can be tried again. */
export function RunStatus({ chat, run, latest }: { chat: ChatStore; run: Run; latest: boolean }) {
  switch (run.status) {
    case "queued":
      return (
        <p class="chat-notice">
          <Clock /> Queued
          <Button variant="quiet" onClick={() => chat.asking.run(() => chat.stop(run))}>
            Cancel
          </Button>
        </p>
      );
    case "running":
      return (
        <p class="chat-notice">
          <Spinner /> Working…
        </p>
      );
    case "needs_key":
      return <NeedsKey chat={chat} run={run} />;
    case "stopped":
      return (
        <p class="chat-notice">
          <CircleSlash /> Stopped
        </p>
      );
    case "failed":
      return (
        <Problem
          text={run.error ?? "The run failed."}
          action={latest && <Button onClick={() => chat.ask(run.text)}>Retry</Button>}
        />
      );
    case "done":
      return run.checks.length > 0 || run.error ? <Verdict run={run} /> : null;
  }
}

import { useSignal } from "@preact/signals";
import { ExternalLink, Rocket } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { CommandReport, DeployBody } from "../../protocol/api.ts";
import { isLoopback } from "../../protocol/sites.ts";
import { Button } from "../components/button.tsx";
import { CopyButton } from "../components/copy-button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { Output } from "../components/output.tsx";
import { Loading } from "../components/placeholder.tsx";
import { useTask } from "../lib/task.ts";
import { LakebedClaim } from "./lakebed.tsx";
import type { ProjectStore } from "./project-store.ts";

const PLAIN: DeployBody = { force: false, confirm: [] };

interface DeployedProps {
  url: string;
  forced: boolean;
  /** What else to show above the buttons. */
  children: ComponentChildren;
}

function Deployed({ url, forced, children }: DeployedProps) {
  return (
    <>
      <div class="live-url">
        <code>{url}</code>
        <CopyButton text={url} label="Copy the address" />
      </div>
      {isLoopback(url) && <Notice tone="info">This address works only on this computer.</Notice>}
      {forced && <Notice tone="warning">It was deployed without passing its checks.</Notice>}
      {children}
      <footer>
        <a class="button primary" href={url} target="_blank" rel="noopener noreferrer">
          <ExternalLink /> Open the app
        </a>
      </footer>
    </>
  );
}

export function DeployButton({ project }: { project: ProjectStore }) {
  const task = useTask();
  const open = useSignal(false);
  const asked = useSignal(PLAIN);
  const report = useSignal<CommandReport>();

  const deploy = (options: DeployBody) =>
    task.run(async () => {
      report.value = undefined;
      asked.value = options;
      open.value = true;
      try {
        report.value = await project.deploy(options);
      } finally {
        // The outcome shows even when the dialog was closed during the wait.
        open.value = true;
      }
    });

  function close() {
    open.value = false;
  }

  function fix(text: string) {
    close();
    project.askToFix("The deploy was refused.", text);
  }

  const { ok, url, target, forceable, notes = [], confirmations = [], text = "" } = report.value ?? {};
  const waiting = ok === false && confirmations.length > 0;
  const outcome = ok ? "Your app is live" : waiting ? "Confirm this deploy" : "The deploy did not go through";
  const title = task.busy.value ? "Deploying" : outcome;
  const confirm = (ids: string[]) => deploy({ ...asked.value, confirm: [...asked.value.confirm, ...ids] });
  return (
    <>
      <Button variant="primary" icon={Rocket} busy={task.busy.value} onClick={() => deploy(PLAIN)}>
        Deploy
      </Button>
      {open.value && (
        <Dialog title={title} wide={ok === false && !waiting} onClose={close}>
          {task.busy.value && <Loading label="Checking the app, then publishing it" />}
          <Problem text={task.error.value} action={<Button onClick={() => deploy(PLAIN)}>Try again</Button>} />
          {ok && url && (
            <Deployed url={url} forced={asked.value.force}>
              {target === "lakebed" && <LakebedClaim project={project} />}
              {notes.map((note) => (
                <Notice key={note} tone="info">
                  {note}
                </Notice>
              ))}
              {confirmations.map(({ id, message }) => (
                <Notice key={id} tone="warning" action={<Button onClick={() => confirm([id])}>Confirm</Button>}>
                  {message}
                </Notice>
              ))}
            </Deployed>
          )}
          {waiting && (
            <>
              {confirmations.map(({ id, message }) => (
                <Notice key={id} tone="warning">
                  {message}
                </Notice>
              ))}
              <footer>
                <Button onClick={close}>Cancel</Button>
                <Button variant="primary" onClick={() => confirm(confirmations.map(({ id }) => id))}>
                  Confirm and deploy
                </Button>
              </footer>
            </>
          )}
          {ok === false && !waiting && (
            <>
              <Output text={text} />
              <footer>
                {forceable ? (
                  <Button onClick={() => deploy({ ...asked.value, force: true })}>Deploy anyway</Button>
                ) : (
                  <Button onClick={() => deploy(asked.value)}>Try again</Button>
                )}
                <Button variant="primary" onClick={() => fix(text)}>
                  Fix
                </Button>
              </footer>
            </>
          )}
        </Dialog>
      )}
    </>
  );
}

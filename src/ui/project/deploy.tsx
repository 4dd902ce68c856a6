import { useSignal } from "@preact/signals";
import { ExternalLink, Rocket } from "lucide-preact";
import type { CommandReport } from "../../protocol/api.ts";
import { Button } from "../components/button.tsx";
import { CopyButton } from "../components/copy-button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { Output } from "../components/output.tsx";
import { Loading } from "../components/placeholder.tsx";
import { useTask } from "../lib/task.ts";
import type { ProjectStore } from "./project-store.ts";

const isLoopback = (url: string) => /^(?:localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);

function Deployed({ url, forced }: { url: string; forced: boolean }) {
  return (
    <>
      <div class="live-url">
        <code>{url}</code>
        <CopyButton text={url} label="Copy the address" />
      </div>
      {isLoopback(url) && <Notice tone="info">This address works only on this computer.</Notice>}
      {forced && <Notice tone="warning">It was deployed without passing its checks.</Notice>}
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
  const forced = useSignal(false);
  const report = useSignal<CommandReport>();

  const deploy = (force: boolean) =>
    task.run(async () => {
      report.value = undefined;
      forced.value = force;
      open.value = true;
      try {
        report.value = await project.deploy(force);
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

  const { ok, url, forceable, text = "" } = report.value ?? {};
  const title = task.busy.value ? "Deploying" : ok ? "Your app is live" : "The deploy did not go through";
  return (
    <>
      <Button variant="primary" icon={Rocket} busy={task.busy.value} onClick={() => deploy(false)}>
        Deploy
      </Button>
      {open.value && (
        <Dialog title={title} wide={ok === false} onClose={close}>
          {task.busy.value && <Loading label="Checking the app, then publishing it" />}
          <Problem text={task.error.value} action={<Button onClick={() => deploy(false)}>Try again</Button>} />
          {ok && url && <Deployed url={url} forced={forced.value} />}
          {ok === false && (
            <>
              <Output text={text} />
              <footer>
                {forceable && <Button onClick={() => deploy(true)}>Deploy anyway</Button>}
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

import { useSignal } from "@preact/signals";
import { Globe, X } from "lucide-preact";
import { Button } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { Problem } from "../components/notice.tsx";
import { useTask } from "../lib/task.ts";
import { DeployTargetSettings } from "./lakebed.tsx";
import { OpenAsOwner } from "./open-as-owner.tsx";
import type { ProjectStore } from "./project-store.ts";
import { Secrets } from "./secrets.tsx";

function AllowedHosts({ project }: { project: ProjectStore }) {
  const hosts = project.state.value?.allowedHosts ?? [];
  const typed = useSignal("");
  const task = useTask();

  const add = () =>
    task.run(async () => {
      await project.setAllowedHosts([...hosts, typed.value.trim()]);
      typed.value = "";
    });
  const remove = (host: string) => task.run(() => project.setAllowedHosts(hosts.filter((other) => other !== host)));

  return (
    <section class="stack" aria-labelledby="allowed-hosts">
      <h2 id="allowed-hosts">Allowed hosts</h2>
      <p class="muted">
        The app's server code can call these hosts and no others, in Preview and live. The agent cannot add one.
      </p>
      <ul class="hosts">
        {hosts.map((host) => (
          <li key={host}>
            <Globe />
            <code>{host}</code>
            <Button variant="quiet" icon={X} label={`Remove ${host}`} onClick={() => remove(host)} />
          </li>
        ))}
      </ul>
      <Form class="inline-form" onSubmit={add}>
        <Field label="Host" placeholder="api.example.com" required value={typed} />
        <Button type="submit" busy={task.busy.value}>
          Allow
        </Button>
      </Form>
      {/* The server names the field at fault, which here is always the one above. */}
      <Problem text={task.error.value?.replace(/^hosts\S*: /, "")} />
    </section>
  );
}

function PreviewData({ project }: { project: ProjectStore }) {
  const stage = useSignal<"idle" | "asking" | "done">("idle");
  const task = useTask();
  const goTo = (next: typeof stage.value) => () => {
    stage.value = next;
  };
  return (
    <section class="stack" aria-labelledby="preview-data">
      <h2 id="preview-data">Preview's data</h2>
      <p class="muted">What you enter in Preview lasts through every build. The live app has its own data.</p>
      <div class="row">
        <Button onClick={goTo("asking")}>Reset data…</Button>
        <span class="muted" role="status">
          {stage.value === "done" && "Preview's data was reset."}
        </span>
      </div>
      {stage.value === "asking" && (
        <Dialog title="Reset Preview's data?" onClose={() => stage.value === "asking" && goTo("idle")()}>
          <p class="muted">
            Every row in Preview is deleted, and the app's sample data is put back. The live app is not touched.
          </p>
          <Problem text={task.error.value} />
          <footer>
            <Button onClick={goTo("idle")}>Cancel</Button>
            <Button
              variant="primary"
              busy={task.busy.value}
              onClick={() => task.run(() => project.resetPreview().then(goTo("done")))}
            >
              Reset
            </Button>
          </footer>
        </Dialog>
      )}
    </section>
  );
}

export const Settings = ({ project }: { project: ProjectStore }) => (
  <div class="settings">
    <DeployTargetSettings project={project} />
    {project.state.value?.live && <OpenAsOwner projectId={project.id} />}
    <Secrets projectId={project.id} />
    <AllowedHosts project={project} />
    <PreviewData project={project} />
  </div>
);

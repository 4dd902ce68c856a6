import { useSignal } from "@preact/signals";
import { Button } from "../components/button.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { Output } from "../components/output.tsx";
import { api } from "../lib/api.ts";
import { useResource } from "../lib/resource.ts";
import { useTask } from "../lib/task.ts";
import type { PaneProps } from "../project/project-store.ts";

const EXAMPLE = "SMTP_URL=smtps://USER:PASSWORD@smtp.example.com\nMAIL_FROM=hello@example.com";

function TestForm({ project }: PaneProps) {
  const to = useSignal("");
  const taken = useSignal<string>();
  const task = useTask();
  const test = () =>
    task.run(async () => {
      taken.value = undefined;
      const input = { id: project.id, body: { to: to.value } };
      const { ok, message } = await api("POST /v1/projects/{id}/connections/mail/test", input);
      if (!ok) throw new Error(`${message}.`);
      taken.value = `${message}.`;
    });
  return (
    <Form class="stack" onSubmit={test}>
      <Field label="Send a test message to" value={to} placeholder="you@example.com" autocomplete="email" required />
      <div class="row">
        <Button type="submit" label="Test mail" busy={task.busy.value}>
          Test
        </Button>
      </div>
      <Problem text={task.error.value} />
      <div role="status">{taken.value && <Notice tone="info">{taken.value}</Notice>}</div>
    </Form>
  );
}

/** The mail server is the builder's, so this says what to set and where, and tries what has been set. */
export function MailSetup({ project }: PaneProps) {
  // Publish's list follows the same revision, so its badges change with this.
  const { grants } = project.revisions;
  const connection = useResource("GET /v1/projects/{id}/connections/mail", { id: project.id }, grants.value);
  const isConnected = connection.value.value?.isConnected;
  return (
    <div class="stack">
      <Loaded resource={connection} label="Loading the mail settings">
        {({ problem, server, from, perDay }) =>
          isConnected ? (
            <>
              <p class="muted">{`Live mail goes through ${server} from ${from}, at most ${perDay} messages a day.`}</p>
              {project.role.value === "owner" && <TestForm project={project} />}
            </>
          ) : (
            <>
              <p class="muted">{`${problem}. Until then, the live app's mail waits in the Mail tab.`}</p>
              <Output text={EXAMPLE} />
              <p class="muted">
                If someone else runs it, send them this. If you do, get the host, user and password from any mail
                provider, under "SMTP". Put these two lines, with those filled in, in the builder's file{" "}
                <code>.dev.vars</code> and start the builder again, or for Cloudflare set them in the environment of{" "}
                <code>./deploy.sh</code>.
              </p>
              <div class="row">
                <Button onClick={() => grants.value++}>Check again</Button>
              </div>
            </>
          )
        }
      </Loaded>
    </div>
  );
}

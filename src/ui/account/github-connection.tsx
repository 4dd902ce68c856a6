import { useSignal } from "@preact/signals";
import { FolderGit2 } from "lucide-preact";
import type { GitHubConnection } from "../../protocol/accounts.ts";
import { Button } from "../components/button.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { Problem } from "../components/notice.tsx";
import { api } from "../lib/api.ts";
import { causesIn } from "../lib/refusal.ts";
import { type Resource, useResource } from "../lib/resource.ts";
import { useTask } from "../lib/task.ts";
import { goToGitHub } from "./session.ts";

export const useGitHubConnection = (): Resource<GitHubConnection> => useResource("GET /v1/me/github", {});

interface ConnectProps {
  connection: GitHubConnection;
  onConnected(): unknown;
}

/** OAuth where the builder has an app for it, and a personal access token anywhere. */
export function ConnectGitHub({ connection: { oauth, newTokenUrl }, onConnected }: ConnectProps) {
  const token = useSignal("");
  const task = useTask();
  const causes = causesIn(task.error.value, "token");
  const save = () =>
    task.run(async () => {
      await api("PUT /v1/me/github", { body: { token: token.value } });
      token.value = "";
      await onConnected();
    });
  return (
    <>
      {oauth && (
        <div class="row">
          <Button variant="primary" icon={FolderGit2} onClick={() => task.run(goToGitHub)}>
            Connect GitHub
          </Button>
        </div>
      )}
      <Form class="inline-form" onSubmit={save}>
        <Field
          label={oauth ? "Or use a personal access token" : "Personal access token"}
          type="password"
          required
          value={token}
          problem={causes.token}
        />
        <Button type="submit" label="Save GitHub token" busy={task.busy.value}>
          Save
        </Button>
      </Form>
      <small>
        <a href={newTokenUrl} target="_blank" rel="noopener noreferrer">
          Make a token
        </a>{" "}
        on GitHub. The builder keeps it with your account, and sends it only to GitHub.
      </small>
      <Problem text={causes.other} />
    </>
  );
}

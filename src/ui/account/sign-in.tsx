import { useSignal } from "@preact/signals";
import { FolderGit2 } from "lucide-preact";
import { Button } from "../components/button.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { Logo } from "../components/logo.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { withoutField } from "../lib/refusal.ts";
import { useResource } from "../lib/resource.ts";
import { useTask } from "../lib/task.ts";
import { useTitle } from "../lib/title.ts";
import { arrivalProblem, goToGitHub, pendingInvite, signIn } from "./session.ts";

export function SignIn() {
  const key = useSignal("");
  const [withKey, withGitHub] = [useTask(), useTask()];
  const hasGitHub = useResource("GET /v1/sign-in", {}).value.value?.github;
  useTitle("Sign in");
  return (
    <main class="sign-in stack">
      <Logo size={44} />
      <h1>Sign in to Capsule Builder</h1>
      {pendingInvite() && <Notice tone="info">You have been invited to a project. Sign in to join it.</Notice>}
      {!withKey.error.value && <Problem text={withGitHub.error.value ?? arrivalProblem.value} />}
      {hasGitHub && (
        <Button
          variant="primary"
          icon={FolderGit2}
          busy={withGitHub.busy.value}
          onClick={() => withGitHub.run(goToGitHub)}
        >
          Sign in with GitHub
        </Button>
      )}
      <Form class="stack" onSubmit={() => withKey.run(() => signIn(key.value))}>
        <p class="muted">
          {hasGitHub ? "If this builder is yours, open" : "Open"} the link that it printed when it started, or enter the
          owner key.
        </p>
        <Field
          label="Owner key"
          type="password"
          autocomplete="current-password"
          required
          autofocus
          value={key}
          problem={withKey.error.value && withoutField(withKey.error.value)}
        />
        <Button type="submit" variant={hasGitHub ? "plain" : "primary"} busy={withKey.busy.value}>
          Sign in
        </Button>
      </Form>
    </main>
  );
}

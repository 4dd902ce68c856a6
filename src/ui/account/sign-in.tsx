import { useSignal } from "@preact/signals";
import { Button } from "../components/button.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { Logo } from "../components/logo.tsx";
import { Problem } from "../components/notice.tsx";
import { useTask } from "../lib/task.ts";
import { useTitle } from "../lib/title.ts";
import { signIn } from "./session.ts";

export function SignIn({ problem }: { problem?: string }) {
  const key = useSignal("");
  const task = useTask();
  useTitle("Sign in");
  return (
    <main class="sign-in">
      <Form class="stack" onSubmit={() => task.run(() => signIn(key.value))}>
        <Logo size={44} />
        <h1>Sign in to Capsule Builder</h1>
        <p class="muted">
          Open the link that <code>npm start</code> printed, or enter the owner key.
        </p>
        <Field label="Owner key" type="password" autocomplete="current-password" required autofocus value={key} />
        <Problem text={task.error.value ?? problem} />
        <Button type="submit" variant="primary" busy={task.busy.value}>
          Sign in
        </Button>
      </Form>
    </main>
  );
}

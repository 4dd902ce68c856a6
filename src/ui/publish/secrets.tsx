import { useSignal } from "@preact/signals";
import { KeyRound } from "lucide-preact";
import { Button } from "../components/button.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { Problem } from "../components/notice.tsx";
import { Section } from "../components/section.tsx";
import { api } from "../lib/api.ts";
import { causesIn } from "../lib/refusal.ts";
import { useResource } from "../lib/resource.ts";
import { useTask } from "../lib/task.ts";
import type { PaneProps } from "../project/project-store.ts";
import { RemovableNames } from "./removable-names.tsx";

export function Secrets({ project }: PaneProps) {
  const path = `${project.path}/secrets`;
  const secrets = useResource<{ names: string[] }>(path);
  const name = useSignal("");
  const value = useSignal("");
  const task = useTask();
  const causes = causesIn(task.error.value, "name", "value");

  const save = () =>
    task.run(async () => {
      await api("PUT", `${path}/${encodeURIComponent(name.value.trim())}`, { body: { value: value.value } });
      name.value = "";
      value.value = "";
      await secrets.load();
    });
  const remove = (known: string) => task.run(() => api("DELETE", `${path}/${known}`).then(secrets.load));

  return (
    <Section
      title="Secrets"
      text={
        <>
          The app's server code reads these from <code>ctx.env</code>, in Preview and live. A value is never shown
          again.
        </>
      }
    >
      <RemovableNames icon={KeyRound} names={secrets.value.value?.names ?? []} onRemove={remove} />
      <Form class="inline-form" onSubmit={save}>
        <Field label="Secret's name" placeholder="API_KEY" required value={name} problem={causes.name} />
        <Field
          label="Secret's value"
          type="password"
          autocomplete="new-password"
          required
          value={value}
          problem={causes.value}
        />
        <Button type="submit" label="Save secret" busy={task.busy.value}>
          Save
        </Button>
      </Form>
      <Problem text={causes.other ?? secrets.error.value} />
    </Section>
  );
}

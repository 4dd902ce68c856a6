import { useSignal } from "@preact/signals";
import { KeyRound } from "lucide-preact";
import { ask } from "../components/ask.tsx";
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
import { SecretField } from "../setup/secret-field.tsx";
import { RemovableNames } from "./removable-names.tsx";

export function Secrets({ project }: PaneProps) {
  const secrets = useResource("GET /v1/projects/{id}/secrets", { id: project.id }, project.revisions.grants.value);
  const name = useSignal("");
  const value = useSignal("");
  const task = useTask();
  const causes = causesIn(task.error.value, "name", "value");

  async function put(named: string) {
    await project.setSecret(named, value.value);
    name.value = "";
    value.value = "";
    await secrets.load();
  }
  const save = () =>
    task.run(async () => {
      const named = name.value.trim();
      // Another tab may have set it since the list was loaded.
      secrets.value.value = await api("GET /v1/projects/{id}/secrets", { id: project.id });
      if (!secrets.value.value.names.includes(named)) return put(named);
      ask({
        title: `Replace ${named}?`,
        text: "Its present value cannot be brought back. Preview and the live app get the new one at once.",
        action: "Replace",
        danger: true,
        run: () => put(named),
      });
    });
  const remove = (known: string) =>
    ask({
      title: `Remove ${known}?`,
      text: "Its value cannot be brought back. Preview and the live app lose it at once.",
      action: "Remove",
      danger: true,
      run: () => api("DELETE /v1/projects/{id}/secrets/{name}", { id: project.id, name: known }).then(secrets.load),
    });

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
        <SecretField label="Secret's value" required value={value} problem={causes.value} />
        <Button type="submit" label="Save secret" busy={task.busy.value}>
          Save
        </Button>
      </Form>
      <Problem text={causes.other ?? secrets.error.value} />
    </Section>
  );
}

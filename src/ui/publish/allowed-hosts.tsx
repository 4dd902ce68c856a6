import { useSignal } from "@preact/signals";
import { Globe } from "lucide-preact";
import { Button } from "../components/button.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { Problem } from "../components/notice.tsx";
import { Section } from "../components/section.tsx";
import { causesIn } from "../lib/refusal.ts";
import { useTask } from "../lib/task.ts";
import type { PaneProps } from "../project/project-store.ts";
import { RemovableNames } from "./removable-names.tsx";

export function AllowedHosts({ project }: PaneProps) {
  const hosts = project.state.value?.allowedHosts ?? [];
  const typed = useSignal("");
  const task = useTask();
  const causes = causesIn(task.error.value, "hosts");

  const add = () =>
    task.run(async () => {
      await project.setAllowedHosts([...hosts, typed.value.trim()]);
      typed.value = "";
    });
  const remove = (host: string) => task.run(() => project.setAllowedHosts(hosts.filter((other) => other !== host)));

  return (
    <Section
      title="Allowed hosts"
      text="The app's server code can call these hosts and no others, in Preview and live. The agent can only ask for one."
    >
      <RemovableNames icon={Globe} names={hosts} onRemove={remove} />
      <Form class="inline-form" onSubmit={add}>
        <Field label="Host" placeholder="api.example.com" required value={typed} problem={causes.hosts} />
        <Button type="submit" busy={task.busy.value}>
          Allow
        </Button>
      </Form>
      <Problem text={causes.other} />
    </Section>
  );
}

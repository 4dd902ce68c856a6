import { Cloud, House } from "lucide-preact";
import type { DeployTarget } from "../../protocol/api.ts";
import { Problem } from "../components/notice.tsx";
import { Section } from "../components/section.tsx";
import { Segmented } from "../components/segmented.tsx";
import { api } from "../lib/api.ts";
import { useTask } from "../lib/task.ts";
import type { PaneProps } from "../project/project-store.ts";
import { LakebedClaim, LakebedToken } from "./lakebed.tsx";

const TARGETS = [
  { value: "builtin", label: "Built-in hosting", icon: House },
  { value: "lakebed", label: "Lakebed", icon: Cloud },
] as const;

export function DeployTargetSettings({ project }: PaneProps) {
  const task = useTask();
  const target = project.state.value?.target ?? "builtin";
  const choice = {
    get value() {
      return target;
    },
    set value(next: DeployTarget) {
      task.run(() => api("PUT /v1/projects/{id}/target", { id: project.id, body: { target: next } }));
    },
  };
  return (
    <Section
      title="Deploy to"
      text="Built-in hosting serves the app from this builder. Lakebed is a public service, with its own data."
    >
      <div class="row">
        <Segmented label="Deploy to" options={TARGETS} value={choice} />
      </div>
      <Problem text={task.error.value} />
      {target === "lakebed" && !project.state.value?.lakebed && <LakebedClaim project={project} />}
      {target === "lakebed" && project.role.value === "owner" && <LakebedToken />}
    </Section>
  );
}

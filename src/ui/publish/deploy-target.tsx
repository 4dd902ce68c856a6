import { Cloud, House } from "lucide-preact";
import type { DeployTarget } from "../../protocol/api.ts";
import type { Dialect } from "../../protocol/sdk.ts";
import { Button } from "../components/button.tsx";
import { Notice, Problem } from "../components/notice.tsx";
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

export function DeployTargetSettings({ project, dialect }: PaneProps & { dialect?: Dialect }) {
  const task = useTask();
  const target = project.state.value?.target ?? "builtin";
  const setTarget = (next: DeployTarget) =>
    task.run(() => api("PUT /v1/projects/{id}/target", { id: project.id, body: { target: next } }));
  const choice = {
    get value() {
      return target;
    },
    set value(next: DeployTarget) {
      setTarget(next);
    },
  };
  if (dialect === "capsule") {
    const move = (
      <Button busy={task.busy.value} onClick={() => setTarget("builtin")}>
        Use built-in hosting
      </Button>
    );
    return (
      <Section title="Deploy to" text="This app imports capsule/*, which built-in hosting runs and Lakebed does not.">
        {target === "lakebed" && (
          <Notice tone="warning" action={move}>
            Its target is Lakebed, so it does not build.
          </Notice>
        )}
        <Problem text={task.error.value} />
      </Section>
    );
  }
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

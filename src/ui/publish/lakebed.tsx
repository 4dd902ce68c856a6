import { useSignal } from "@preact/signals";
import { Cloud, House } from "lucide-preact";
import type { DeployTarget } from "../../protocol/api.ts";
import type { LakebedState, LakebedTokenState } from "../../protocol/lakebed.ts";
import { Button } from "../components/button.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { Section } from "../components/section.tsx";
import { Segmented } from "../components/segmented.tsx";
import { api } from "../lib/api.ts";
import { useResource } from "../lib/resource.ts";
import { useTask } from "../lib/task.ts";
import type { ProjectStore } from "../project/project-store.ts";

const TARGETS = [
  { value: "builtin", label: "Built-in hosting", icon: House },
  { value: "lakebed", label: "Lakebed", icon: Cloud },
] as const;

const TOKEN_PATH = "/me/lakebed-token";

const TOKEN_HINTS = {
  account: "Your token is saved, for all your projects. It is never shown again.",
  builder: "This builder's own token is in use. Yours would take its place.",
  none: "With a token, a new app is yours at once, never expires, and gets its server env.",
};

/** When an unclaimed deploy ends, and the link that keeps it. */
export const LakebedClaim = ({ project }: { project: ProjectStore }) =>
  project.role.value === "owner" ? <ClaimNotice project={project} /> : null;

function ClaimNotice({ project }: { project: ProjectStore }) {
  const state = useResource<LakebedState>(`${project.path}/lakebed`, project.state.value?.lakebed?.url);
  const { expiresAt, claimUrl } = state.value.value?.deploy ?? {};
  if (!claimUrl) return <Problem text={state.error.value} />;
  const when = expiresAt && new Date(expiresAt).toLocaleString([], { dateStyle: "long", timeStyle: "short" });
  const claim = (
    <a class="button plain" href={claimUrl} target="_blank" rel="noopener noreferrer">
      Claim the app
    </a>
  );
  return (
    <Notice tone="warning" action={claim}>
      Unless it is claimed, this app expires{when && ` on ${when}`}. Keep the claim link to yourself.
    </Notice>
  );
}

function LakebedToken() {
  const state = useResource<LakebedTokenState>(TOKEN_PATH);
  const typed = useSignal("");
  const task = useTask();
  const source = state.value.value?.source;

  const change = (method: "PUT" | "DELETE", body?: object) =>
    task.run(async () => {
      await api(method, TOKEN_PATH, { body });
      typed.value = "";
      await state.load();
    });

  return (
    <>
      <Form class="inline-form" onSubmit={() => change("PUT", { token: typed.value })}>
        <Field label="Lakebed token" type="password" required value={typed} />
        <Button type="submit" busy={task.busy.value}>
          Save token
        </Button>
        {source === "account" && <Button onClick={() => change("DELETE")}>Remove token</Button>}
      </Form>
      <p class="muted" role="status">
        {TOKEN_HINTS[source ?? "none"]}
      </p>
      <Problem text={(task.error.value ?? state.error.value)?.replace(/^token: /, "")} />
    </>
  );
}

export function DeployTargetSettings({ project }: { project: ProjectStore }) {
  const task = useTask();
  const target = project.state.value?.target ?? "builtin";
  const choice = {
    get value() {
      return target;
    },
    set value(next: DeployTarget) {
      task.run(() => api("PUT", `/projects/${project.id}/target`, { body: { target: next } }));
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

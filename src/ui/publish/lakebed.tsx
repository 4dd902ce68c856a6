import { useSignal } from "@preact/signals";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { api } from "../lib/api.ts";
import { causesIn } from "../lib/refusal.ts";
import { useResource } from "../lib/resource.ts";
import { useTask } from "../lib/task.ts";
import type { PaneProps } from "../project/project-store.ts";

const TOKEN_HINTS = {
  account: "Your token is saved, for all your projects. It is never shown again.",
  builder: "This builder's own token is in use. Yours would take its place.",
  none: "With a token, a new app is yours at once, never expires, and gets its server env.",
};

/** When an unclaimed deploy ends, and the link that keeps it. */
export const LakebedClaim = ({ project }: PaneProps) =>
  project.role.value === "owner" ? <ClaimNotice project={project} /> : null;

function ClaimNotice({ project }: PaneProps) {
  const state = useResource("GET /v1/projects/{id}/lakebed", { id: project.id }, project.state.value?.lakebed?.url);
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

export function LakebedToken() {
  const state = useResource("GET /v1/me/lakebed-token", {});
  const typed = useSignal("");
  const task = useTask();
  const causes = causesIn(task.error.value, "token");
  const source = state.value.value?.source;

  async function showChange() {
    typed.value = "";
    await state.load();
  }
  const askTo = (action: string, run: () => Promise<void>) =>
    ask({
      title: `${action} your Lakebed token?`,
      text: "The saved one serves all your projects, and cannot be brought back.",
      action,
      danger: true,
      run,
    });
  const put = () => api("PUT /v1/me/lakebed-token", { body: { token: typed.value } }).then(showChange);
  const save = () => (source === "account" ? askTo("Replace", put) : task.run(put));
  const remove = () => askTo("Remove", () => api("DELETE /v1/me/lakebed-token").then(showChange));

  return (
    <>
      <Form class="inline-form" onSubmit={save}>
        <Field label="Lakebed token" type="password" required value={typed} problem={causes.token} />
        <Button type="submit" busy={task.busy.value}>
          Save token
        </Button>
        {source === "account" && <Button onClick={remove}>Remove token</Button>}
      </Form>
      <p class="muted" role="status">
        {TOKEN_HINTS[source ?? "none"]}
      </p>
      <Problem text={causes.other ?? state.error.value} />
    </>
  );
}

import { useSignal } from "@preact/signals";
import type { AppKind } from "../../protocol/data.ts";
import type { MailState } from "../../protocol/mail.ts";
import { ask } from "../components/ask.tsx";
import { useAppRevision } from "../data/app-events.ts";
import { api } from "../lib/api.ts";
import { useResource } from "../lib/resource.ts";
import { useRowActions } from "../lib/row-actions.ts";
import type { ProjectStore } from "../project/project-store.ts";

export type MailStore = ReturnType<typeof useMail>;

const LOST: Record<MailState, string> = {
  waiting: "and never sent",
  failed: "and never sent",
  sent: "from this list. That recalls nothing",
  captured: "from Preview's inbox",
};

/** One app's mail, kept current, and what a person can do to it. */
export function useMail(project: ProjectStore, app: AppKind) {
  const where = { id: project.id, app };
  const shown = useSignal<MailState | "all">("all");
  const state = shown.value === "all" ? undefined : shown.value;
  const revision = useAppRevision(project, app, "mail");
  const overview = useResource("GET /v1/projects/{id}/apps/{app}/mail", where, revision);
  const { act, ...actions } = useRowActions(overview.load);

  const confirmDiscard = (title: string, text: string, request: () => Promise<unknown>) =>
    ask({ title, text, action: "Discard", danger: true, run: () => request().finally(overview.load) });

  return {
    project,
    where,
    shown,
    state,
    revision,
    overview,
    ...actions,
    pause: () => act("pause", () => api("POST /v1/projects/{id}/apps/{app}/jobs/pause", where)),
    resume: () => act("resume", () => api("POST /v1/projects/{id}/apps/{app}/jobs/resume", where)),
    retry: (message: number) =>
      act(`retry ${message}`, () =>
        api("POST /v1/projects/{id}/apps/{app}/mail/{message}/retry", { ...where, message }),
      ),
    retryAll: (state: "waiting" | "failed") =>
      act(`retry ${state}`, () => api("POST /v1/projects/{id}/apps/{app}/mail/retry", { ...where, body: { state } })),
    discard: (message: number, state: MailState) =>
      confirmDiscard("Discard this message?", `It is deleted ${LOST[state]}.`, () =>
        api("DELETE /v1/projects/{id}/apps/{app}/mail/{message}", { ...where, message }),
      ),
    discardAll: (state: MailState) =>
      confirmDiscard(`Discard all ${state} mail?`, `It is deleted ${LOST[state]}.`, () =>
        api("POST /v1/projects/{id}/apps/{app}/mail/discard", { ...where, body: { state } }),
      ),
  };
}

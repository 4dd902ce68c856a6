import type { PretendAction } from "../../protocol/checkouts.ts";
import type { AppKind } from "../../protocol/data.ts";
import { useAppRevision } from "../data/app-events.ts";
import { api } from "../lib/api.ts";
import { useResource } from "../lib/resource.ts";
import { useRowActions } from "../lib/row-actions.ts";
import type { ProjectStore } from "../project/project-store.ts";

export type PaymentsStore = ReturnType<typeof usePayments>;

/** One app's payments, kept current, and what a person can do to them. */
export function usePayments(project: ProjectStore, app: AppKind, search: string) {
  const where = { id: project.id, app };
  const state = project.state.value;
  // A new release may have other hooks.
  const release = app === "live" ? state?.live?.serving : state?.build?.serving;
  const revision = `${useAppRevision(project, app, "payments")} ${release} ${project.revisions.grants.value}`;
  const query = { search: search || undefined };
  const overview = useResource("GET /v1/projects/{id}/apps/{app}/payments", { ...where, query }, revision);
  const { act, ...actions } = useRowActions(overview.load);

  return {
    project,
    app,
    where,
    query,
    revision,
    overview,
    ...actions,
    sync: () => act("sync", () => api("POST /v1/projects/{id}/apps/{app}/payments/sync", where)),
    retry: (id?: number) =>
      act(`retry ${id}`, () =>
        api("POST /v1/projects/{id}/apps/{app}/payment-hooks/retry", { ...where, body: { id } }),
      ),
    pretend: (checkout: string, action: PretendAction) =>
      act(`${action} ${checkout}`, () =>
        api("POST /v1/projects/{id}/apps/{app}/checkouts/{checkout}/pretend", { ...where, checkout, body: { action } }),
      ),
  };
}

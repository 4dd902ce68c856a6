import type { AppKind } from "../../protocol/data.ts";
import { useAppRevision } from "../data/app-events.ts";
import { api } from "../lib/api.ts";
import { useResource } from "../lib/resource.ts";
import { useRowActions } from "../lib/row-actions.ts";
import type { ProjectStore } from "../project/project-store.ts";

export type JobsStore = ReturnType<typeof useJobs>;

/** One app's jobs, kept current, and what a person can do to them. */
export function useJobs(project: ProjectStore, app: AppKind) {
  const where = { id: project.id, app };
  const state = project.state.value;
  // A new release may declare other jobs.
  const release = app === "live" ? state?.live?.serving : state?.build?.serving;
  const revision = `${useAppRevision(project, app, "jobs")} ${release}`;
  const overview = useResource("GET /v1/projects/{id}/apps/{app}/jobs", where, revision);
  const { act, ...actions } = useRowActions(overview.load);

  return {
    project,
    app,
    where,
    overview,
    ...actions,
    pause: () => act("pause", () => api("POST /v1/projects/{id}/apps/{app}/jobs/pause", where)),
    resume: () => act("resume", () => api("POST /v1/projects/{id}/apps/{app}/jobs/resume", where)),
    run: (job: string) => act(job, () => api("POST /v1/projects/{id}/apps/{app}/jobs/{job}/run", { ...where, job })),
    runCron: (cron: string) =>
      act(`cron ${cron}`, () => api("POST /v1/projects/{id}/apps/{app}/crons/{cron}/run", { ...where, cron })),
    retryAll: () => act("retry", () => api("POST /v1/projects/{id}/apps/{app}/jobs/retry", { ...where, body: {} })),
  };
}

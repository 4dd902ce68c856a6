import { useSignal } from "@preact/signals";
import type { AppKind } from "../../protocol/data.ts";
import { useAppRevision } from "../data/app-events.ts";
import { api, messageOf } from "../lib/api.ts";
import { useResource } from "../lib/resource.ts";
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
  const underWay = useSignal<string[]>([]);
  const problem = useSignal<string>();

  /** `key` names the button. A request whose reply was lost may have been done, so the list is read again either way. */
  async function act(key: string, request: () => Promise<unknown>): Promise<void> {
    underWay.value = [...underWay.value, key];
    problem.value = await request().then(() => undefined, messageOf);
    await overview.load();
    underWay.value = underWay.value.filter((other) => other !== key);
  }

  return {
    project,
    app,
    where,
    overview,
    problem,
    dismiss() {
      problem.value = undefined;
    },
    isBusy: (key: string) => underWay.value.includes(key),
    pause: () => act("pause", () => api("POST /v1/projects/{id}/apps/{app}/jobs/pause", where)),
    resume: () => act("resume", () => api("POST /v1/projects/{id}/apps/{app}/jobs/resume", where)),
    run: (job: string) => act(job, () => api("POST /v1/projects/{id}/apps/{app}/jobs/{job}/run", { ...where, job })),
    runCron: (cron: string) =>
      act(`cron ${cron}`, () => api("POST /v1/projects/{id}/apps/{app}/crons/{cron}/run", { ...where, cron })),
    retryAll: () => act("retry", () => api("POST /v1/projects/{id}/apps/{app}/jobs/retry", { ...where, body: {} })),
  };
}

import * as z from "zod";
import { AppKind } from "../protocol/data.ts";
import { JobFilter, JobsOverview } from "../protocol/jobs.ts";
import { hostOf } from "./env.ts";
import { route } from "./route.ts";

const params = { app: AppKind };
const Count = z.object({ count: z.int() });

/** The jobs and crons of a project's Preview, or of its live app. */
export const appJobs = [
  route(
    "GET /v1/projects/{id}/apps/{app}/jobs",
    { id: "listJobs", summary: "Its jobs and crons, with their next and last runs", params, reply: JobsOverview },
    (c, { params }) => hostOf(c, params).jobs(),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/jobs/retry",
    { id: "retryJobs", summary: "Queue the failed jobs again", params, body: JobFilter, reply: Count },
    async (c, { params, body }) => ({ count: await hostOf(c, params).retryJobs(body) }),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/jobs/cancel",
    {
      id: "cancelJobs",
      summary: "Delete the queued jobs, or the failed ones",
      params,
      body: JobFilter.extend({ state: z.enum(["queued", "failed"]) }),
      reply: Count,
    },
    async (c, { params, body: { state, ...filter } }) => ({ count: await hostOf(c, params).cancelJobs(filter, state) }),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/jobs/pause",
    { id: "pauseJobs", summary: "Start no job or cron. Those that are running go on", params },
    (c, { params }) => hostOf(c, params).pauseJobs(),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/jobs/resume",
    { id: "resumeJobs", summary: "End a pause. What fell due meanwhile runs at once", params },
    (c, { params }) => hostOf(c, params).resumeJobs(),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/jobs/{job}/run",
    { id: "runJob", summary: "Run a queued job now, or retry a failed one", params },
    (c, { params }) => hostOf(c, params).runJob(params.job),
  ),
  route(
    "DELETE /v1/projects/{id}/apps/{app}/jobs/{job}",
    { id: "cancelJob", summary: "Delete a job", params },
    (c, { params }) => hostOf(c, params).cancelJob(params.job),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/crons/{cron}/run",
    { id: "runCron", summary: "Run a cron now", params, reply: z.object({ id: z.string() }) },
    async (c, { params }) => ({ id: await hostOf(c, params).runCron(params.cron) }),
  ),
];

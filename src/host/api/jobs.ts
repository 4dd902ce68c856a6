import { clock } from "../../lib/clock.ts";
import type { JobsApi } from "../../protocol/app-host.ts";
import { ApiError } from "../../protocol/errors.ts";
import { specOf } from "../../runtime/jobs/attempt.ts";
import { pendingRunOf, queueRun } from "../../runtime/jobs/crons.ts";
import { overviewOf } from "../../runtime/jobs/overview.ts";
import type { SqlExecutor } from "../../storage/sql.ts";
import type { HostedApp } from "../hosted-app.ts";
import type { Methods } from "./methods.ts";

const noSuchJob = () => new ApiError("not_found", "There is no such job. It may have run already");
const isRunning = () => new ApiError("conflict", "It is running now");

function requireUnpaused({ jobs }: HostedApp): void {
  if (jobs.pausedBy) throw new ApiError("conflict", "This app's jobs are paused. Resume them first");
}

async function changing<T>({ jobs }: HostedApp, work: Promise<T>): Promise<T> {
  const result = await work;
  jobs.queue.listener?.changed();
  return result;
}

/** Says whether it did. A cron has one run at a time, so its failed run stays while another is on its way. */
async function hasten({ jobs: { queue } }: HostedApp, transaction: SqlExecutor, id: string): Promise<boolean> {
  const job = await queue.find(transaction, id);
  if (!job) throw noSuchJob();
  const pending = job.kind === "cron" && (await pendingRunOf(transaction, queue, job.name));
  if (job.state === "running" || (pending && pending.id !== id)) return false;
  await queue.hasten(transaction, id, clock.now());
  return true;
}

export const jobsApi: Methods<JobsApi> = {
  async jobs(app) {
    const { handlers, jobs } = await overviewOf(app.jobs.queue, app.build?.manifest);
    return {
      pausedBy: app.jobs.pausedBy,
      // An error was cleaned when it was stored, but a value may have been made a secret since.
      handlers: handlers.map((handler) => ({ ...handler, ...app.withoutSecrets({ last: handler.last }) })),
      jobs: jobs.map((job) => ({ ...job, ...app.withoutSecrets({ args: job.args, error: job.error }) })),
    };
  },
  async runJob(app, id) {
    requireUnpaused(app);
    const hastened = app.sql.transaction((transaction) => hasten(app, transaction, id));
    if (await changing(app, hastened)) return;
    if ((await app.jobs.queue.find(app.sql, id))?.state !== "failed") throw isRunning();
    throw new ApiError("conflict", "A later run of this cron is queued or running");
  },
  async cancelJob(app, id) {
    const { queue } = app.jobs;
    const cancel = async (transaction: SqlExecutor) => {
      const job = await queue.find(transaction, id);
      if (!job) throw noSuchJob();
      if (job.state === "running") throw isRunning();
      await queue.remove(transaction, id);
    };
    await changing(app, app.sql.transaction(cancel));
  },
  retryJobs(app, filter) {
    requireUnpaused(app);
    return changing(
      app,
      app.jobs.queue.changeAll(filter, "failed", (transaction, id) => hasten(app, transaction, id)),
    );
  },
  cancelJobs(app, filter, state) {
    const { queue } = app.jobs;
    return changing(
      app,
      queue.changeAll(filter, state, (transaction, id) => queue.remove(transaction, id)),
    );
  },
  async runCron(app, name) {
    if (!specOf(app.capsule, { kind: "cron", name })) throw new ApiError("not_found", "There is no such cron");
    requireUnpaused(app);
    const queued = app.sql.transaction((transaction) => queueRun(transaction, app.jobs.queue, name, clock.now()));
    const id = await changing(app, queued);
    if (id === undefined) throw isRunning();
    return id;
  },
  pauseJobs: ({ jobs, sql }) =>
    sql.transaction((transaction) => jobs.pauseWith(transaction, jobs.pausedBy ?? "person")),
  resumeJobs: ({ jobs }) => jobs.resume(),
};

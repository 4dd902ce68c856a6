import { figure } from "../lib/words.ts";
import type { Confirmation } from "../protocol/api.ts";
import type { Switched } from "../protocol/hosting.ts";
import type { Manifest } from "../protocol/manifest.ts";
import { listHandlers } from "../runtime/jobs/overview.ts";
import type { HostedApp } from "./hosted-app.ts";
import { listReleases } from "./releases.ts";
import { unconfirmedOf } from "./switch-steps.ts";

const PAUSED = "Its jobs and crons are paused, and none runs until a person resumes them in Jobs.";

/** One for each job with queued work that the next release lacks. */
export async function droppedJobQuestions(app: HostedApp, next: Manifest): Promise<Confirmation[]> {
  const serving = app.build?.manifest;
  const dropped = (await listHandlers(app.jobs.queue, next)).filter(
    // One that an earlier release has dropped was asked about then.
    ({ kind, name, isDeclared }) =>
      kind === "job" && !isDeclared && (!serving || Object.hasOwn(serving.jobs ?? {}, name)),
  );
  return dropped.flatMap(({ name, queued, running }) => {
    const count = queued + running;
    const waiting = count === 1 ? "1 run of it is queued. It" : `${figure(count)} runs of it are queued. They`;
    const message = `This release has no job "${name}", and ${waiting} will wait as failed, to be retried if the job comes back.`;
    return count > 0 ? { id: `drop-job:${name}`, message } : [];
  });
}

/** Switches a live app to another release, once a person has agreed to what that leaves of its queued jobs. */
export async function mindingJobs(
  app: HostedApp,
  next: Manifest,
  confirmed: string[],
  switchRelease: () => Promise<Switched>,
): Promise<Switched> {
  const questions = app.isLive ? await droppedJobQuestions(app, next) : [];
  const unconfirmed = unconfirmedOf(questions, confirmed);
  if (unconfirmed) return unconfirmed;
  // What the seed of a first release has added must not outlast that release's failure.
  if (app.isLive && (await listReleases(app.sql)).length === 0) await app.jobs.clear();
  const switched = await switchRelease();
  if ("confirmations" in switched) return { ...switched, confirmations: [...questions, ...switched.confirmations] };
  await app.jobs.review();
  if (!app.jobs.pausedBy) return switched;
  return { ...switched, notes: [...(switched.notes ?? []), PAUSED] };
}

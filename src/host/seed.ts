import { clock } from "../lib/clock.ts";
import { APP_OWNER } from "../protocol/app.ts";
import { expectedOf } from "../runtime/faults.ts";
import type { HostedApp } from "./hosted-app.ts";

/** Fills an empty database. A failure is in the log, and does not keep the build from serving. */
export async function seed(app: HostedApp): Promise<void> {
  const run = () => app.capsule.seedIfEmpty(APP_OWNER).catch((error) => void expectedOf(error));
  if (!app.isPreview || !(await app.capsule.wantsSeed())) return run();
  // A build is the agent's to ask for, and a job would use the real secrets and hosts for made-up rows.
  if ((await app.jobs.withoutNewJobs(run)) === 0) return;
  await app.log("server", { at: clock.iso(), level: "info", message: "Preview does not run the jobs that seed adds" });
}

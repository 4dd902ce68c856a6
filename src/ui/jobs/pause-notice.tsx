import type { PauseCause } from "../../protocol/jobs.ts";
import { Button } from "../components/button.tsx";
import { Link } from "../components/link.tsx";
import { Notice } from "../components/notice.tsx";
import { projectPath } from "../lib/router.ts";
import type { PaneProps } from "../project/project-store.ts";
import { type JobsStore, useJobs } from "./use-jobs.ts";

export const SINCE: Record<PauseCause, string> = {
  person: "",
  restore: " since a backup was restored",
  import: " since data was imported",
  "take-down": " since the app was taken down",
};

export function PauseNotice({ jobs }: { jobs: JobsStore }) {
  const pausedBy = jobs.overview.value.value?.pausedBy;
  if (!pausedBy) return null;
  const resume = (
    <Button busy={jobs.isBusy("resume")} onClick={jobs.resume}>
      Resume
    </Button>
  );
  return (
    <Notice tone="warning" action={resume}>
      {`Jobs and crons are paused${SINCE[pausedBy]}. What falls due meanwhile runs when you resume, and mail waits until then.`}
    </Notice>
  );
}

/** Nothing else shows that a live app has stopped sending its reminders. */
export function LiveJobsNotice({ project }: PaneProps) {
  const { pausedBy, handlers = [] } = useJobs(project, "live").overview.value.value ?? {};
  const failed = handlers.reduce((sum, handler) => sum + handler.failed, 0);
  if (!pausedBy && failed === 0) return null;
  const link = (
    <Link class="button plain" to={projectPath(project.id, "jobs", "live")}>
      Go to Jobs
    </Link>
  );
  return (
    <Notice tone="warning" action={link}>
      {pausedBy
        ? `Jobs and crons are paused${SINCE[pausedBy]}.`
        : `${failed === 1 ? "A job has" : `${failed} jobs have`} failed.`}
    </Notice>
  );
}

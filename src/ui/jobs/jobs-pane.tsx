import { Pause, X } from "lucide-preact";
import type { AppKind } from "../../protocol/data.ts";
import { Button } from "../components/button.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Problem } from "../components/notice.tsx";
import { Placeholder } from "../components/placeholder.tsx";
import { AppSwitch, paneOfApp } from "../data/app-switch.tsx";
import type { PaneProps } from "../project/project-store.ts";
import { Failed, Handlers, Waiting } from "./job-lists.tsx";
import { PauseNotice } from "./pause-notice.tsx";
import { useJobs } from "./use-jobs.ts";

const EMPTY =
  "Jobs and crons work with no visitor present. Ask the agent for a reminder before each booking, or a summary every evening.";

function AppJobs({ project, app }: PaneProps & { app: AppKind }) {
  const jobs = useJobs(project, app);
  const { handlers = [], pausedBy } = jobs.overview.value.value ?? {};
  return (
    <>
      <header class="pane-bar">
        <AppSwitch project={project} />
        {handlers.length > 0 && !pausedBy && (
          <div class="row end">
            <Button variant="quiet" icon={Pause} busy={jobs.isBusy("pause")} onClick={jobs.pause}>
              Pause
            </Button>
          </div>
        )}
      </header>
      <PauseNotice jobs={jobs} />
      <Problem
        text={jobs.problem.value}
        action={<Button variant="quiet" icon={X} label="Dismiss" onClick={jobs.dismiss} />}
      />
      <Loaded resource={jobs.overview} label="Loading the jobs">
        {(overview) =>
          handlers.length === 0 && !pausedBy ? (
            <Placeholder title="No jobs or crons yet" text={EMPTY} />
          ) : (
            <div class="jobs">
              <div class="settings">
                <Failed jobs={jobs} overview={overview} />
                <Handlers kind="cron" jobs={jobs} overview={overview} />
                <Handlers kind="job" jobs={jobs} overview={overview} />
                <Waiting jobs={jobs} overview={overview} />
              </div>
            </div>
          )
        }
      </Loaded>
    </>
  );
}

export const JobsPane = paneOfApp(AppJobs);

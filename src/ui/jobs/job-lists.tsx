import { CalendarClock, CircleAlert, Clock, Cog, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { JobHandlerInfo, JobInfo, JobKind, JobsOverview } from "../../protocol/jobs.ts";
import { ask } from "../components/ask.tsx";
import { Button, Spinner } from "../components/button.tsx";
import { Section } from "../components/section.tsx";
import { api } from "../lib/api.ts";
import { formatTime } from "../lib/format.ts";
import type { JobsStore } from "./use-jobs.ts";

interface ListProps {
  jobs: JobsStore;
  overview: JobsOverview;
}

interface RowProps {
  icon: ComponentChildren;
  name: string;
  /** Its arguments or its schedule. */
  code?: string;
  facts: (string | false | undefined)[];
  error?: string;
  children?: ComponentChildren;
}

const Row = ({ icon, name, code, facts, error, children }: RowProps) => (
  <li>
    {icon}
    <div class="about">
      <p>
        <strong>{name}</strong> {code && <code>{code}</code>}
      </p>
      <p class="facts">{facts.map((fact) => fact && <small key={fact}>{fact}</small>)}</p>
      {error && <p class="error">{error}</p>}
    </div>
    {children && <div class="row">{children}</div>}
  </li>
);

const tries = (count: number) => (count === 1 ? "1 try" : `${count} tries`);
const argumentsOf = ({ args }: JobInfo) => args.replace(/^\[|\]$/g, "");
const totalOf = ({ handlers }: JobsOverview, state: JobInfo["state"]) =>
  handlers.reduce((sum, handler) => sum + handler[state], 0);

function CancelButton({ jobs, job }: { jobs: JobsStore; job: JobInfo }) {
  const cancel = () =>
    ask({
      title: `Cancel this run of ${job.name}?`,
      text: "It is deleted, and its work is not done.",
      action: "Cancel the job",
      danger: true,
      run: () =>
        api("DELETE /v1/projects/{id}/apps/{app}/jobs/{job}", { ...jobs.where, job: job.id }).finally(
          jobs.overview.load,
        ),
    });
  return <Button variant="quiet" icon={X} label={`Cancel ${job.name}`} onClick={cancel} />;
}

function CancelAll({ jobs, state, count }: { jobs: JobsStore; state: "queued" | "failed"; count: number }) {
  const cancel = () =>
    ask({
      title: `Cancel all ${state} jobs?`,
      text: `There are ${count} now. They are deleted, and their work is not done.`,
      action: "Cancel the jobs",
      danger: true,
      run: () =>
        api("POST /v1/projects/{id}/apps/{app}/jobs/cancel", { ...jobs.where, body: { state } }).finally(
          jobs.overview.load,
        ),
    });
  return (
    <Button variant="quiet" label={`Cancel all ${state} jobs`} onClick={cancel}>
      Cancel all
    </Button>
  );
}

/** The agent reads the errors itself, where a live app's personal values are masked. */
const askToFix = ({ project, app }: JobsStore) =>
  project.askToFix(
    `Jobs of ${app === "live" ? "the live app" : "Preview"} have failed. This command shows why:`,
    app === "live" ? "jobs --live" : "jobs",
  );

export function Failed({ jobs, overview }: ListProps) {
  const failed = overview.jobs.filter(({ state }) => state === "failed");
  const total = totalOf(overview, "failed");
  const isPaused = overview.pausedBy !== undefined;
  if (failed.length === 0) return null;
  const actions = (
    <>
      <Button variant="quiet" busy={jobs.project.chat.asking.busy.value} onClick={() => askToFix(jobs)}>
        Fix
      </Button>
      {total > 1 && <CancelAll jobs={jobs} state="failed" count={total} />}
      {total > 1 && (
        <Button disabled={isPaused} busy={jobs.isBusy("retry")} onClick={jobs.retryAll}>
          Retry all
        </Button>
      )}
    </>
  );
  return (
    <Section
      title="Failed"
      actions={actions}
      text={total > failed.length && `The latest ${failed.length} of ${total}.`}
    >
      <ul class="rows">
        {failed.map((job) => (
          <Row
            key={job.id}
            icon={<CircleAlert class="error" />}
            name={job.name}
            code={argumentsOf(job)}
            facts={[formatTime(job.at), tries(job.tries)]}
            error={job.error}
          >
            <Button
              variant="quiet"
              label={`Retry ${job.name}`}
              disabled={isPaused}
              busy={jobs.isBusy(job.id)}
              onClick={() => jobs.run(job.id)}
            >
              Retry
            </Button>
            <CancelButton jobs={jobs} job={job} />
          </Row>
        ))}
      </ul>
    </Section>
  );
}

export function Waiting({ jobs, overview }: ListProps) {
  const waiting = overview.jobs.filter(({ state }) => state !== "failed");
  const [total, shown] = [totalOf(overview, "queued"), waiting.filter(({ state }) => state === "queued").length];
  if (waiting.length === 0) return null;
  return (
    <Section
      title="Queue"
      actions={total > 1 && <CancelAll jobs={jobs} state="queued" count={total} />}
      text={total > shown && `The next ${shown} of ${total}.`}
    >
      <ul class="rows">
        {waiting.map((job) => {
          const { id, name, state, at, error } = job;
          const isRunning = state === "running";
          const facts = [
            isRunning ? "Running" : `Due ${formatTime(at)}`,
            job.tries > 0 && `${tries(job.tries)} failed`,
          ];
          return (
            <Row
              key={id}
              icon={isRunning ? <Spinner /> : <Clock />}
              name={name}
              code={argumentsOf(job)}
              facts={facts}
              error={error}
            >
              {!isRunning && (
                <>
                  <Button
                    variant="quiet"
                    label={`Run now: ${name}`}
                    disabled={overview.pausedBy !== undefined}
                    busy={jobs.isBusy(id)}
                    onClick={() => jobs.run(id)}
                  >
                    Run now
                  </Button>
                  <CancelButton jobs={jobs} job={job} />
                </>
              )}
            </Row>
          );
        })}
      </ul>
    </Section>
  );
}

const factsOf = ({ isDeclared, nextAt, last, queued, running }: JobHandlerInfo) => [
  !isDeclared && "No longer in the app",
  running > 0 && `${running} running`,
  queued > 0 && `${queued} queued`,
  nextAt && `Next ${formatTime(nextAt)}`,
  last ? `${last.error === undefined ? "Last ran" : "Last failed"} ${formatTime(last.at)}` : "Has not run yet",
];

export function Handlers({ kind, jobs, overview }: ListProps & { kind: JobKind }) {
  const handlers = overview.handlers.filter((handler) => handler.kind === kind);
  const isCron = kind === "cron";
  if (handlers.length === 0) return null;
  return (
    <Section
      title={isCron ? "Crons" : "Kinds of job"}
      text={isCron && jobs.app === "preview" && "In Preview, a cron runs only when you press Run now."}
    >
      <ul class="rows">
        {handlers.map((handler) => {
          const { name, schedule, timeZone, isDeclared, running } = handler;
          return (
            <Row
              key={name}
              icon={isCron ? <CalendarClock /> : <Cog />}
              name={name}
              code={schedule && `${schedule} ${timeZone}`}
              facts={factsOf(handler)}
            >
              {isCron && isDeclared && (
                <Button
                  variant="quiet"
                  label={`Run now: ${name}`}
                  disabled={overview.pausedBy !== undefined}
                  busy={running > 0 || jobs.isBusy(`cron ${name}`)}
                  onClick={() => jobs.runCron(name)}
                >
                  Run now
                </Button>
              )}
            </Row>
          );
        })}
      </ul>
    </Section>
  );
}

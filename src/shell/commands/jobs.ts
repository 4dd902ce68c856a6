import { maskJobs } from "../../checks/privacy/job-masks.ts";
import { MASK_NOTE } from "../../checks/privacy/masks.ts";
import { section } from "../../operations/format.ts";
import { noLiveApp } from "../../protocol/hosting.ts";
import type { JobHandlerInfo, JobInfo, JobState, JobsOverview } from "../../protocol/jobs.ts";
import { projectCommand } from "../command.ts";
import { isMasked } from "./logs.ts";

function handlerLine({ name, isDeclared, schedule, timeZone, nextAt, last, ...counts }: JobHandlerInfo): string {
  const facts = [
    ...(isDeclared ? [] : ["no longer in the app"]),
    ...(["running", "queued", "failed"] as const).flatMap((state) =>
      counts[state] ? `${counts[state]} ${state}` : [],
    ),
    ...(nextAt ? [`next at ${nextAt}`] : []),
    last ? `last ${last.error === undefined ? "ran" : "failed"} at ${last.at}` : "has not run",
  ];
  return `${name}${schedule ? ` "${schedule}" ${timeZone}` : ""}: ${facts.join(", ")}`;
}

const jobLine = ({ at, name, args, tries, error }: JobInfo) =>
  `${at} ${name} ${args}${error === undefined ? "" : `, try ${tries} failed: ${error}`}`;

function linesOf({ pausedBy, handlers, jobs }: JobsOverview, isLive: boolean): string[] {
  const ofKind = (wanted: string) => handlers.filter(({ kind }) => kind === wanted).map(handlerLine);
  function inState(state: JobState): string[] {
    const listed = jobs.filter((job) => job.state === state).map(jobLine);
    const more = handlers.reduce((sum, handler) => sum + handler[state], 0) - listed.length;
    return section(state, more > 0 ? [...listed, `… and ${more} more`] : listed);
  }
  return [
    ...(pausedBy ? [`Paused (${pausedBy}). Nothing runs until a person presses Resume in the Jobs tab.`] : []),
    ...section(isLive ? "crons" : "crons, which Preview runs only when a person asks", ofKind("cron")),
    ...section("jobs", ofKind("job")),
    ...(["failed", "running", "queued"] as const).flatMap(inState),
  ];
}

export const jobsCommand = projectCommand({
  name: "jobs",
  usage: "[--live]",
  help: "Prints Preview's jobs and crons with their next and last runs, and the jobs that are queued or have failed.\nA person runs, retries and cancels them in the Jobs tab.\n  --live  The live app's. Personal values are masked for the agent",
  flags: { "--live": Boolean },
  maxArguments: 0,
  async run({ project, args }) {
    const isLive = args["--live"] ?? false;
    if (isLive && !(await project.slug())) throw noLiveApp();
    const stored = await (isLive ? project.objects.live() : project.objects.preview()).jobs();
    const masks = isMasked(project, isLive);
    const overview = masks ? maskJobs(stored) : stored;
    const lines = linesOf(overview, isLive);
    if (masks && overview.jobs.length > 0) lines.push(MASK_NOTE);
    return { ok: true, text: lines.join("\n") || "The app has no jobs or crons.", data: overview };
  },
});

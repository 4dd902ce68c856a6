import type { JobsOverview } from "../../protocol/jobs.ts";
import { maskLogText } from "./masks.ts";

/** A string of JSON, which may be cut short, and the colon that makes it a member's name. */
const STRING = /"((?:[^"\\]|\\.)*)(?:"(:?)|\\?$)/g;
const ID_OR_TIME = /^(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\d{4}-\d\d-\d\dT[\d:.]+Z?)$/;

/** An argument has no name to tell what it holds, so of its texts only rows' ids and times are shown. */
const maskArguments = (json: string) =>
  maskLogText(
    json.replace(STRING, (whole, text: string, colon) =>
      colon || text === "" || ID_OR_TIME.test(text) ? whole : `"[hidden]"`,
    ),
  );

export const maskJobs = ({ handlers, jobs, ...rest }: JobsOverview): JobsOverview => ({
  ...rest,
  handlers: handlers.map(({ last, ...handler }) => ({
    ...handler,
    last: last && { ...last, error: last.error && maskLogText(last.error) },
  })),
  jobs: jobs.map((job) => ({ ...job, args: maskArguments(job.args), error: job.error && maskLogText(job.error) })),
});

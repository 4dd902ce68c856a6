import * as z from "zod";

const MAX_TRIES = 20;
const TRIES_RULE = `Give a whole number from 1 to ${MAX_TRIES}`;
const tries = z.int(TRIES_RULE).min(1, TRIES_RULE).max(MAX_TRIES, TRIES_RULE).optional();

const USE_JOB = "Use job(async (ctx, ...args) => { ... })";
export const JobSpec = z.object({ kind: z.literal("job", USE_JOB), tries }, USE_JOB);

const USE_CRON = 'Use cron("0 18 * * *", { timeZone }, async (ctx) => { ... })';
export const CronSpec = z.object(
  { kind: z.literal("cron", USE_CRON), schedule: z.string().max(200), timeZone: z.string().max(100).optional(), tries },
  USE_CRON,
);
export type CronSpec = z.infer<typeof CronSpec>;

/** A cron's run is queued as a job is. */
export const JobKind = z.enum(["job", "cron"]);
export type JobKind = z.infer<typeof JobKind>;

export const JobState = z.enum(["queued", "running", "failed"]);
export type JobState = z.infer<typeof JobState>;

const JobInfo = z
  .object({
    id: z.string(),
    kind: JobKind,
    name: z.string(),
    args: z.string().describe("JSON text, cut short if it is long"),
    state: JobState,
    at: z.string().describe("When it is due, or when it failed"),
    tries: z.int().describe("How many have failed"),
    error: z.string().optional().describe("Why the last one did"),
  })
  .meta({ id: "JobInfo" });
export type JobInfo = z.infer<typeof JobInfo>;

const JobHandlerInfo = z
  .object({
    kind: JobKind,
    name: z.string(),
    isDeclared: z.boolean().describe("False where the release has dropped it, and its jobs remain"),
    schedule: z.string().optional(),
    timeZone: z.string().optional(),
    nextAt: z.string().optional().describe("A Preview's cron has none, since it runs only on request"),
    last: z.object({ at: z.string(), error: z.string().optional() }).optional(),
    queued: z.int(),
    running: z.int(),
    failed: z.int(),
  })
  .meta({ id: "JobHandlerInfo" });
export type JobHandlerInfo = z.infer<typeof JobHandlerInfo>;

export const PauseCause = z.enum(["person", "restore", "import", "take-down"]);
export type PauseCause = z.infer<typeof PauseCause>;

export const JobsOverview = z
  .object({
    pausedBy: PauseCause.optional().describe("While it is set, no job or cron starts"),
    handlers: z.array(JobHandlerInfo),
    jobs: z.array(JobInfo).describe("The 50 latest that failed, those that are running, and the next 50"),
  })
  .meta({ id: "JobsOverview" });
export type JobsOverview = z.infer<typeof JobsOverview>;

/** All the jobs of one handler, or of any. */
export const JobFilter = z.object({ kind: JobKind.optional(), name: z.string().optional() });
export type JobFilter = z.infer<typeof JobFilter>;

export const noSuchJobMessage = (name: string, declared: string[]): string =>
  `There is no job "${name.slice(0, 100)}". The capsule has ${declared.join(", ") || "none"}`;

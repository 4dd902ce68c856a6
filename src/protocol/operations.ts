// What each operation finds. A command's `--json` prints it beside `ok`, and its route gives it beside `ok` and `text`.
import * as z from "zod";
import { Confirmation, DeployTarget } from "./api.ts";
import { Screenshot } from "./browser.ts";
import { ERROR_STATUS, type ErrorCode } from "./errors.ts";
import { MigrationReport } from "./migrations.ts";
import { SetupItem } from "./setup.ts";

/** Why an operation that ran to its end did not pass. */
export const FailureCode = z.enum([
  "build_failed",
  "lint_failed",
  "tests_failed",
  "no_test_matches",
  "page_failed",
  "query_throws",
  "gates_failed",
  "unconfirmed",
]);
export type FailureCode = z.infer<typeof FailureCode>;

/** A finding in a project's file. `path` is relative to /app; lines and columns count from 1. */
export const Diagnostic = z
  .object({
    path: z.string(),
    line: z.number(),
    column: z.number(),
    severity: z.enum(["error", "warning"]),
    code: z.string().optional().describe("TS2322, or a rule's name"),
    message: z.string(),
  })
  .meta({ id: "Diagnostic" });
export type Diagnostic = z.infer<typeof Diagnostic>;

const strings = z.array(z.string());

const outsideCalls = strings.optional().describe("The real calls that a lakebed/* app made to other hosts");

const Printed = z.object({
  at: z.string(),
  level: z.enum(["info", "warn", "error"]),
  message: z.string(),
  data: z.unknown().optional(),
});

/** The names are absent when the server did not load. */
export const BuildResult = z.object({
  tables: strings.optional(),
  queries: strings.optional(),
  mutations: strings.optional(),
  actions: strings.optional(),
  endpoints: strings.optional(),
  jobs: strings.optional(),
  crons: strings.optional(),
  channels: strings.optional(),
  smoke: z
    .array(z.object({ name: z.string(), status: z.enum(["ok", "skipped", "failed"]), outcome: z.string() }))
    .describe("The dry run of each query, on scratch data"),
  logs: z.array(Printed),
  outsideCalls,
  diagnostics: z.array(Diagnostic),
});
export type BuildResult = z.infer<typeof BuildResult>;

export const LintResult = z.object({
  diagnostics: z.array(Diagnostic),
  unchecked: strings.describe("Why types were not checked"),
});
export type LintResult = z.infer<typeof LintResult>;

export const TestResult = z.object({
  file: z.string(),
  name: z.string().describe("Empty when the result is the whole file's"),
  status: z.enum(["passed", "failed", "skipped"]),
  message: z.string().optional().describe("Why it failed or was skipped"),
  logs: strings,
  outsideCalls,
});
export type TestResult = z.infer<typeof TestResult>;

export const TestsResult = z.object({
  passed: z.number(),
  failed: z.number(),
  skipped: z.number(),
  tests: z.array(TestResult),
});
export type TestsResult = z.infer<typeof TestsResult>;

export const BrowseResult = z.object({
  path: z.string(),
  title: z.string(),
  outline: z.string(),
  events: strings,
  console: strings,
  server: strings,
  unchecked: strings,
  errors: strings,
  outsideCalls,
  mail: z
    .array(z.object({ to: z.string(), subject: z.string(), text: z.string(), attachments: strings }))
    .optional()
    .describe("What the steps caused, with the start of each text. None of it was sent"),
  browser: z.string().optional().describe("With --real, its name"),
  screenshots: z.array(Screenshot).optional(),
  notes: strings.optional().describe("With --real: sideways scroll, missing files and axe's serious findings"),
});
export type BrowseResult = z.infer<typeof BrowseResult>;

export const DeployResult = z.object({
  url: z.string(),
  siteUrl: z.string().describe("The address to give people"),
  target: DeployTarget,
  warnings: strings.describe("What was not checked, what the project came with, and what strangers can read"),
  missing: z.array(SetupItem).describe("What the app uses and a person has yet to provide. It stops no deploy"),
  probed: z.string().optional().describe("Which queries the live app answered, and which were not tried"),
  notes: strings,
  confirmations: z
    .array(Confirmation)
    .describe("What stopped the deploy or, when ok, what it left out. Repeat it with their ids in confirm"),
  expiresAt: z.string().nullish().describe("When the app ends unless it is claimed"),
  release: z.number().optional().describe("On built-in hosting"),
  backup: z.number().optional().describe("The backup of the data from before this deploy"),
  migrations: z.array(MigrationReport).optional().describe("Those that ran or, while it waits for a person, would run"),
  deployId: z.string().optional().describe("On Lakebed"),
  claimed: z.boolean().optional().describe("On Lakebed"),
});
export type DeployResult = z.infer<typeof DeployResult>;

export const NotDeployed = z.object({
  error: z.string(),
  forceable: z.boolean().optional().describe("Only a gate stood in the way, so force would pass"),
  confirmations: DeployResult.shape.confirmations.optional(),
  migrations: DeployResult.shape.migrations,
});
export type NotDeployed = z.infer<typeof NotDeployed>;

/** An operation that is refused, or that finds a fault in the app, answers 200 with `ok: false` and a `code`. */
export const OperationReply = z.object({
  ok: z.boolean(),
  code: z.enum([...FailureCode.options, ...(Object.keys(ERROR_STATUS) as ErrorCode[])]).optional(),
  text: z.string().describe("What the command prints"),
});
export type OperationReply = z.infer<typeof OperationReply>;

export const BuildReply = OperationReply.extend(BuildResult.partial().shape).meta({ id: "BuildReply" });
export type BuildReply = z.infer<typeof BuildReply>;

export const LintReply = OperationReply.extend(LintResult.partial().shape).meta({ id: "LintReply" });
export type LintReply = z.infer<typeof LintReply>;

export const DeployReply = BuildReply.extend({ ...NotDeployed.partial().shape, ...DeployResult.partial().shape }).meta({
  id: "DeployReply",
});
export type DeployReply = z.infer<typeof DeployReply>;

import * as z from "zod";
import { DeployTarget, MessageBody, ProjectName } from "./api.ts";
import { RepoName } from "./git.ts";
import { SetupItem } from "./setup.ts";

const STAGES = ["plan", "images", "build", "verify", "deploy", "smoke", "save"] as const;
export type Stage = (typeof STAGES)[number];

export const AppBody = z.object({
  prompt: MessageBody.shape.text,
  model: MessageBody.shape.model,
  name: ProjectName.optional().describe("The project's name, from which the app's address is made"),
  target: DeployTarget.optional(),
  maxCost: MessageBody.shape.maxCost.describe("Dollars"),
  repo: RepoName.optional().describe("The name of a new, private GitHub repository to push to"),
});
export type AppBody = z.infer<typeof AppBody>;

export const IdempotencyKey = z
  .string()
  .regex(/^[ -~]{1,255}$/, "Idempotency-Key: use 1 to 255 ASCII characters")
  .optional();

export const AppRunIds = z.object({ runId: z.string(), projectId: z.string() }).meta({ id: "AppRunIds" });
export type AppRunIds = z.infer<typeof AppRunIds>;

export const AppRun = AppRunIds.extend({
  status: z.enum(["queued", "running", "needs_key", "deployed", "failed", "stopped"]),
  stage: z.enum(STAGES).describe("Where the run is, or where it ended"),
  stages: z.array(z.enum(STAGES)).describe("Every stage that it has reached"),
  cost: z.number().describe("Dollars"),
  warnings: z.array(z.string()),
  missing: z
    .array(SetupItem)
    .optional()
    .describe("What the app lacked when it was deployed, and a person must provide"),
  url: z.string().optional().describe("The live app, once it has answered"),
  siteUrl: z.string().optional().describe("Its address to give people"),
  repo: z.string().optional().describe("owner/name, once the push is checked"),
  error: z.string().optional(),
}).meta({ id: "AppRun" });
export type AppRun = z.infer<typeof AppRun>;

export const AppRunsQuery = z.object({ before: z.coerce.number().int().positive().optional() });

export const AppRunPage = z
  .object({
    runs: z.array(AppRun),
    next: z.number().nullable().describe("The `before` of the following page"),
  })
  .meta({ id: "AppRunPage" });
export type AppRunPage = z.infer<typeof AppRunPage>;

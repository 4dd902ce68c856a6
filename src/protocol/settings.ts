import * as z from "zod";
import { DeployTarget } from "./api.ts";
import { ModelChoice } from "./models.ts";

const json = <Schema extends z.ZodType>(schema: Schema) =>
  z
    .string()
    .transform((text, context): unknown => {
      try {
        return JSON.parse(text);
      } catch {
        context.issues.push({ code: "custom", message: "Not valid JSON", input: text });
        return z.NEVER;
      }
    })
    .pipe(schema);

const baseUrl = z.url({ protocol: /^https?$/ }).optional();

/** Everything an operator can set, from the environment, `.dev.vars` or the Worker's variables and secrets. */
export const Settings = z.object({
  OWNER_KEY: z.string().min(16, "Use at least 16 characters").optional(),
  DEPLOY_TARGET: DeployTarget.default("builtin"),
  MAX_PROJECTS: z.coerce.number().int().positive().default(200),
  DEFAULT_MODEL: json(ModelChoice).default({ provider: "opencode", id: "muse-spark-1.3" }),
  MODEL_NOTICE: z.string().optional(),
  MAX_RUN_STEPS: z.coerce.number().int().positive().default(100),
  MAX_RUN_COST: z.coerce.number().positive().default(5),
  MODEL_IDLE_SECONDS: z.coerce.number().positive().default(180),
  OPENCODE_ZEN_KEY: z.string().optional(),
  OPENCODE_ORIGIN: baseUrl,
  ANTHROPIC_ORIGIN: baseUrl,
  OPENAI_ORIGIN: baseUrl,
  GEMINI_ORIGIN: baseUrl,
  OPENROUTER_ORIGIN: baseUrl,
  COMMONS_ORIGIN: baseUrl,
});
export type Settings = z.infer<typeof Settings>;

/** The settings among `values`. One that is empty counts as unset. */
export function pickSettings(values: object): Record<string, string> {
  return Object.fromEntries(Object.entries(values).filter(([name, value]) => name in Settings.shape && value));
}

export function readSettings(values: object): Settings {
  const parsed = Settings.safeParse(pickSettings(values));
  if (!parsed.success) throw new Error(`A setting is wrong.\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

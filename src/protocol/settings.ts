import * as z from "zod";
import { isPrivateChannel } from "../lib/sites.ts";
import { type AppsSettings, Hostname } from "./addresses.ts";
import { DeployTarget } from "./api.ts";
import { DEFAULT_LAKEBED_PINS, LakebedPins, LakebedToken } from "./lakebed.ts";
import { ModelChoice } from "./models.ts";
import { MailFrom, SmtpUrl } from "./smtp.ts";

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

/** Where tokens go, or code comes from. */
const trustedUrl = z
  .string()
  .refine(isPrivateChannel, "Give an https URL, or an http one on this computer")
  .transform((url) => url.replace(/\/+$/, ""));

/** Everything an operator can set, from the environment, `.dev.vars` or the Worker's variables and secrets. */
export const Settings = z.object({
  OWNER_KEY: z.string().min(16, "Use at least 16 characters").optional(),
  DEPLOY_TARGET: DeployTarget.default("builtin"),
  MAX_PROJECTS: z.coerce.number().int().positive().default(200),
  MAX_RUNS: z.coerce.number().int().positive().default(10),
  APPS_DOMAIN: Hostname.transform((name) => (name === "none" ? undefined : name)).optional(),
  DNS_RESOLVER_URL: trustedUrl.default("https://cloudflare-dns.com/dns-query"),
  APP_REQUESTS_PER_MINUTE: z.coerce.number().int().positive().default(60_000),
  APP_MAX_SOCKETS: z.coerce.number().int().positive().default(4000),
  APP_MAX_DATA_MB: z.coerce.number().positive().default(1000),
  PROXY_ADDRESS_HEADER: z
    .string()
    .regex(/^[\w-]+$/, "Give a header's name, or none")
    .optional(),
  SMTP_URL: SmtpUrl.optional(),
  MAIL_FROM: MailFrom.optional(),
  MAIL_PER_DAY: z.coerce.number().int().min(2).default(500),
  BROWSER_CDP_URL: z
    .string()
    .refine(
      (url) => url === "none" || /^(?:ws|http)s?:$/.test(URL.parse(url)?.protocol ?? ""),
      "Give a ws, wss, http or https URL, or none",
    )
    .optional(),
  BROWSER_IDLE_SECONDS: z.coerce.number().positive().max(86_400).default(120),
  GOOGLE_CLIENT_ID: z.string().optional(),
  GOOGLE_CLIENT_SECRET: z.string().optional(),
  GOOGLE_ISSUER: z.url({ protocol: /^https?$/ }).default("https://accounts.google.com"),
  DEFAULT_MODEL: json(ModelChoice).default({ provider: "opencode", id: "muse-spark-1.3" }),
  MODEL_NOTICE: z.string().optional(),
  MAX_RUN_STEPS: z.coerce.number().int().positive().default(100),
  MAX_RUN_COST: z.coerce.number().positive().default(5),
  APP_RUN_SECONDS: z.coerce.number().positive().max(86_400).default(3600),
  KEY_WAIT_SECONDS: z.coerce.number().positive().default(86_400),
  MODEL_IDLE_SECONDS: z.coerce.number().positive().default(180),
  OPENCODE_ZEN_KEY: z.string().optional(),
  OPENCODE_ORIGIN: baseUrl,
  ANTHROPIC_ORIGIN: baseUrl,
  OPENAI_ORIGIN: baseUrl,
  GEMINI_ORIGIN: baseUrl,
  OPENROUTER_ORIGIN: baseUrl,
  COMMONS_ORIGIN: baseUrl,
  NPM_REGISTRY: baseUrl,
  LAKEBED_TOKEN: LakebedToken.optional(),
  LAKEBED_API_ORIGIN: trustedUrl.default("https://api.lakebed.dev"),
  LAKEBED_SERVER_CDN: trustedUrl.default("https://cdn.jsdelivr.net/npm"),
  LAKEBED_CLIENT_CDN: trustedUrl.default("https://esm.sh"),
  LAKEBED_PINS: json(LakebedPins).default(DEFAULT_LAKEBED_PINS),
  LAKEBED_WAIT_SECONDS: z.coerce.number().positive().default(30),
  GITHUB_CLIENT_ID: z.string().optional(),
  GITHUB_CLIENT_SECRET: z.string().optional(),
  ALLOWED_GITHUB_USERS: z
    .string()
    .transform((names): string[] => names.toLowerCase().match(/[^\s,@]+/g) ?? [])
    .default([]),
  GITHUB_ORIGIN: trustedUrl.transform((url) => new URL(url).origin).default("https://github.com"),
  GITHUB_API_ORIGIN: trustedUrl.default("https://api.github.com"),
  STRIPE_API_ORIGIN: trustedUrl.default("https://api.stripe.com"),
});
export type Settings = z.infer<typeof Settings>;

export const hasGoogle = (settings: Settings): boolean =>
  Boolean(settings.GOOGLE_CLIENT_ID && settings.GOOGLE_CLIENT_SECRET);

export const hasGitHubApp = (settings: Settings): boolean =>
  Boolean(settings.GITHUB_CLIENT_ID && settings.GITHUB_CLIENT_SECRET);

/** The settings as they hold for one user. What the operator pays for serves only those whom they trust. */
export const settingsFor = ({ isTrusted }: { isTrusted: boolean }, settings: Settings): Settings =>
  isTrusted ? settings : { ...settings, OPENCODE_ZEN_KEY: undefined, LAKEBED_TOKEN: undefined, SMTP_URL: undefined };

/** The settings among `values`. One that is empty counts as unset. */
export function pickSettings(values: object): Record<string, string> {
  return Object.fromEntries(Object.entries(values).filter(([name, value]) => name in Settings.shape && value));
}

export function readSettings(values: object): Settings {
  const parsed = Settings.safeParse(pickSettings(values));
  if (!parsed.success) throw new Error(`A setting is wrong.\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

/** For routing, which must go on when a setting is wrong, so that the API can say which. */
export const readAppsSettings = (values: { APPS_DOMAIN?: unknown }): AppsSettings => ({
  APPS_DOMAIN: Settings.shape.APPS_DOMAIN.safeParse(values.APPS_DOMAIN).data,
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { ROOT } from "./machine.ts";

/** The first that matches wrangler's output explains it. */
const ADVICE: [RegExp, string][] = [
  [
    /\b10063\b|register a workers\.dev subdomain/,
    "This Cloudflare account has no workers.dev subdomain yet (error 10063). Open the Workers page of the dashboard once, which creates it, then run this again.",
  ],
  [
    /necessary to set a CLOUDFLARE_API_TOKEN/,
    "Sign in with `npx wrangler login`, or set CLOUDFLARE_API_TOKEN or CLOUDFLARE_WORKER_API_TOKEN to a token with the permission Workers Scripts: Edit.",
  ],
  [
    /retrieve account IDs|More than one account/,
    "Set CLOUDFLARE_ACCOUNT_ID to the account to deploy to. A token needs the permission Workers Scripts: Edit on it.",
  ],
  [
    /code: (?:10000|9109|9106|6003)\]/,
    "Cloudflare refused the credentials. A token must be valid, and needs the permission Workers Scripts: Edit on this account.",
  ],
  [
    /code: 10053\]/,
    "The Worker has a plain variable of that name. Delete it in the dashboard, under the Worker's Settings, then run this again.",
  ],
];

const DeployEntry = z.object({
  type: z.literal("deploy"),
  worker_name: z.string(),
  targets: z.array(z.string()).default([]),
});
const SecretList = z.array(z.object({ name: z.string() }));

const Credentials = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["api_token", "oauth"]), token: z.string() }),
  z.object({ type: z.literal("api_key"), key: z.string(), email: z.string() }),
]);
export type Credentials = z.infer<typeof Credentials>;

interface RunOptions {
  input?: string;
  env?: Record<string, string>;
}

/** Shows wrangler's warnings and errors. Gives what it printed to stdout, or throws with what to do. */
async function wrangler(args: string[], { input, env }: RunOptions = {}): Promise<string> {
  const token = process.env.CLOUDFLARE_API_TOKEN || process.env.CLOUDFLARE_WORKER_API_TOKEN;
  const child = spawn(process.execPath, [join(ROOT, "node_modules/wrangler/bin/wrangler.js"), ...args], {
    cwd: ROOT,
    env: {
      ...process.env,
      ...env,
      CLOUDFLARE_API_TOKEN: token || undefined,
      // Each of these stops a request that a deploy does not need.
      WRANGLER_SEND_METRICS: "false",
      WRANGLER_SEND_ERROR_REPORTS: "false",
      WRANGLER_HIDE_BANNER: "true",
      WRANGLER_NO_SKILLS_UPDATE_PROMPTS: "true",
    },
  });
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      printed[name] += text;
      if (name === "stderr") process.stderr.write(text);
    });
  }
  child.stdin.end(input);
  const [code] = await once(child, "close");
  if (code === 0) return printed.stdout;
  const advice =
    ADVICE.find(([pattern]) => pattern.test(printed.stderr + printed.stdout))?.[1] ?? "Its reason is above.";
  throw new Error(`\n\`wrangler ${args.join(" ")}\` failed. ${advice}`);
}

/** Uploads the build, and gives the Worker's name and public addresses. */
export async function uploadWorker(vars: Record<string, string>): Promise<{ name: string; addresses: string[] }> {
  const dir = mkdtempSync(join(tmpdir(), "capsule-deploy-"));
  const file = join(dir, "output.ndjson");
  try {
    // Without --keep-vars, a deploy would erase the settings that were made in the dashboard.
    await wrangler(["deploy", "--keep-vars", ...Object.entries(vars).map((pair) => `--var=${pair.join(":")}`)], {
      env: { WRANGLER_OUTPUT_FILE_PATH: file },
    });
    const lines = readFileSync(file, "utf8").trim().split("\n");
    const [entry] = lines.flatMap((line) => DeployEntry.safeParse(JSON.parse(line)).data ?? []);
    if (!entry) throw new Error("wrangler did not report the upload.");
    return { name: entry.worker_name, addresses: entry.targets.filter((target) => target.startsWith("https://")) };
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Checks the upload with no account and no network, and gives its size. */
export async function measureWorker(): Promise<string> {
  const size = /Total Upload: (.+)/.exec(await wrangler(["deploy", "--dry-run"]))?.[1];
  if (!size) throw new Error("wrangler did not report the upload's size.");
  return size;
}

export async function hasSecret(name: string): Promise<boolean> {
  const listed = await wrangler(["secret", "list", "--format", "json"]);
  return SecretList.parse(JSON.parse(listed)).some((secret) => secret.name === name);
}

/** The value goes over stdin, so that no list of processes shows it. */
export async function putSecret(name: string, value: string): Promise<void> {
  await wrangler(["secret", "put", name], { input: value });
}

/** Whatever wrangler itself signs in with. */
export async function readCredentials(): Promise<Credentials> {
  // wrangler would copy the token to its log file, with all else that it prints.
  const env = { WRANGLER_WRITE_LOGS: "false", WRANGLER_LOG: "log" };
  const printed = await wrangler(["auth", "token", "--json"], { env });
  try {
    return Credentials.parse(JSON.parse(printed));
  } catch {
    // The parser's own message would quote the token.
    throw new Error("`wrangler auth token` gave no credentials.");
  }
}

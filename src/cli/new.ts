import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { AppBody, type AppRun, type AppRunIds, type Stage } from "../protocol/app-runs.ts";
import { parseInput } from "../protocol/errors.ts";
import type { ModelChoice } from "../protocol/models.ts";
import { type Answer, type Builder, call } from "./builder.ts";
import { builderUrl, dataDirOf, lastAddress, runningBuilder } from "./machine.ts";

const USAGE = `Usage: capsule-builder new "<prompt>" [options]

Plans, builds, checks and deploys an app. Stages go to stderr, and the app's URL to stdout.
  --model P/ID         Such as anthropic/claude-sonnet-4-5 (default: the builder's)
  --base-url U         An OpenAI-compatible server, whose model's id is then all of --model
  --name N             The project's name
  --target T           builtin or lakebed
  --max-cost D         Dollars
  --repo NAME          Also push to a new, private GitHub repository
  --idempotency-key K  Running again with the same key follows the same run
  --url U              The builder (default: CAPSULE_BUILDER_URL, or the one started here)
  --data DIR           That builder's data folder, if it is not the usual one
  --json               Print the finished run as JSON

The builder's key is CAPSULE_BUILDER_KEY, OWNER_KEY, or the one in its data folder. The model's is MODEL_KEY, or else
OPENCODE_ZEN_KEY, ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY or OPENROUTER_API_KEY, whichever fits the model.`;

const POLL_MS = 500;
const CROWDED_MS = 5000;
/** How long a builder may be away, as for a restart. */
const PATIENCE_MS = 180_000;

const KEY_VARIABLES: Record<ModelChoice["provider"], string> = {
  opencode: "OPENCODE_ZEN_KEY",
  "opencode-go": "OPENCODE_ZEN_KEY",
  anthropic: "ANTHROPIC_API_KEY",
  openai: "OPENAI_API_KEY",
  google: "GEMINI_API_KEY",
  openrouter: "OPENROUTER_API_KEY",
  custom: "MODEL_KEY",
};

const DOING: Record<Stage, string> = {
  plan: "Planning the app",
  images: "Finding pictures",
  build: "Writing the app and its tests",
  verify: "Checking it",
  deploy: "Deploying",
  smoke: "Trying the live app",
  save: "Saving to GitHub",
};

function parseOptions(args: string[]) {
  const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;
  const wish = { model: text, "base-url": text, name: text, target: text, "max-cost": text, repo: text };
  const options = { ...wish, "idempotency-key": text, url: text, data: text, json: flag, help: flag };
  return parseArgs({ args, options, allowPositionals: true });
}

function modelNamed(name: string, baseUrl?: string): object {
  const [, provider, id] = /^(.*?)\/(.*)$/.exec(name) ?? [];
  if (baseUrl) return { provider: "custom", id: name, baseUrl };
  if (!id) throw new Error("--model takes provider/id, or a model's id together with --base-url.");
  return { provider, id };
}

/** Asks until the builder answers, and has room. Every request here is safe to repeat. */
async function ask<Json>(request: () => Promise<Answer<Json>>): Promise<Json> {
  for (let deadline = Date.now() + PATIENCE_MS, isTold = false; ; isTold = true) {
    const answer = await request();
    if (answer.ok) return answer.json;
    const { status, problem } = answer;
    if (status === 429) deadline = Date.now() + PATIENCE_MS;
    else if ((status !== 0 && status < 502) || Date.now() > deadline) throw new Error(problem, { cause: answer.code });
    if (!isTold) console.error(`Waiting for the builder: ${problem}`);
    await sleep(status === 429 ? CROWDED_MS : POLL_MS);
  }
}

async function follow(builder: Builder, submit: () => Promise<AppRunIds>): Promise<AppRun> {
  const { runId, projectId } = await submit();
  console.error(`Project: ${builder.origin}/projects/${projectId}`);
  for (let shown = 0; ; await sleep(POLL_MS)) {
    const run = await ask(() => call(builder, "GET /v1/apps/{runId}", { runId }));
    for (const stage of run.stages.slice(shown)) console.error(`${stage.padEnd(7)} ${DOING[stage]}`);
    shown = run.stages.length;
    if (["deployed", "failed", "stopped"].includes(run.status)) return run;
    if (run.status !== "needs_key") continue;
    console.error("The builder restarted, so the model key is sent again.");
    await submit();
  }
}

export async function newApp(args: string[]): Promise<void> {
  const { values, positionals } = parseOptions(args);
  if (values.help) return console.log(USAGE);
  if (positionals.length !== 1) throw new Error(`Give one prompt, in quotes.\n\n${USAGE}`);
  if (values["base-url"] && !values.model) throw new Error("--base-url needs --model.");

  const dataDir = dataDirOf(values.data);
  const builder = runningBuilder(
    builderUrl(values.url ?? (process.env.CAPSULE_BUILDER_URL || lastAddress(dataDir))),
    dataDir,
  );
  const models = await call(builder, "GET /v1/models");
  if (models.status === 0)
    throw new Error(`No builder answers at ${builder.origin}. Run \`capsule-builder start\`, or give --url.`);
  if (models.status === 401)
    throw new Error(`${builder.origin} refused the key. Set CAPSULE_BUILDER_KEY to an API key, or to the owner key.`);
  if (!models.ok) throw new Error(models.problem);

  const body = parseInput(AppBody, {
    prompt: positionals[0],
    model: values.model ? modelNamed(values.model, values["base-url"]) : models.json.default,
    name: values.name,
    target: values.target,
    maxCost: values["max-cost"] === undefined ? undefined : Number(values["max-cost"]),
    repo: values.repo,
  });
  const variable = KEY_VARIABLES[body.model.provider];
  const modelKey = (process.env.MODEL_KEY || process.env[variable] || "").trim();
  // fetch would quote a header that it refuses.
  if (!/^[!-~]*$/.test(modelKey)) throw new Error("The model key holds a space, or a character that is not ASCII.");
  const headers = { "Idempotency-Key": values["idempotency-key"] ?? randomUUID(), "X-Model-Key": modelKey };
  const run = await follow(builder, () =>
    ask(() => call(builder, "POST /v1/apps", { body, headers })).catch((error) => {
      throw error.cause === "model_key_required" ? new Error(`This model needs a key. Set ${variable}.`) : error;
    }),
  );

  const ok = run.status === "deployed";
  process.exitCode = ok ? 0 : 1;
  if (values.json) return console.log(JSON.stringify({ ok, ...run }));
  for (const warning of run.warnings) console.error(`Warning: ${warning}`);
  if (run.repo) console.error(`Pushed to ${run.repo}`);
  if (!ok) console.error(`The run ${run.status} at ${run.stage}. ${run.error ?? ""}`);
  if (!run.url) return;
  const { url, siteUrl = url } = run;
  // A script needs `url`, since only browsers are sure to find a name under localhost.
  if (!process.stdout.isTTY && siteUrl !== url) console.error(`Live at ${siteUrl}`);
  console.log(process.stdout.isTTY ? siteUrl : url);
}

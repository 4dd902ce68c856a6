import type { RunRecord } from "../agent/records/runs.ts";
import { randomId } from "../lib/digest.ts";
import { redact, withoutSecrets } from "../lib/redact.ts";
import type { Caller } from "../protocol/accounts.ts";
import type { AppBody, AppRun } from "../protocol/app-runs.ts";
import { ApiError } from "../protocol/errors.ts";
import type { AccountApi } from "../protocol/objects.ts";
import type { Settings } from "../protocol/settings.ts";
import { storedValue } from "../storage/values.ts";
import type { Chats } from "./chats.ts";
import type { OpenProject } from "./open-project.ts";
import type { ProjectRecord } from "./project-record.ts";
import { readSecrets } from "./secrets.ts";

/** A `POST /v1/apps`. Two are the same request when their `digest` is. */
export interface AppRequest {
  caller: Caller;
  body: AppBody;
  digest: string;
  modelKey: string | undefined;
}

/** The request that made this project. */
const stored = storedValue<{ runId: string; digest: string; isQueued: boolean }>("app_run");

/** Refuses, before anything is made or spent, a request that could not succeed. */
export async function admitAppRequest({ caller, body, modelKey }: AppRequest, account: AccountApi, settings: Settings) {
  (await import("../agent/models/admission.ts")).checkModel(caller, body.model, modelKey, settings);
  const taken = body.repo && (await account.findRepo(body.repo));
  if (taken) throw new ApiError("conflict", `repo: ${taken.repo} already exists`);
}

/** Starts the project's one pipeline run. A repeat finds that run, and gives it its key if it waits for one. */
export async function startOrResume({ sql, record }: OpenProject, chats: Chats, request: AppRequest): Promise<string> {
  const { caller, body, digest, modelKey } = request;
  const first = (await stored.get(sql)) ?? { runId: `${record.fields.id}-${randomId(6)}`, digest, isQueued: false };
  if (first.digest !== digest) throw new ApiError("conflict", "This Idempotency-Key was used with another body");
  const { runId } = first;
  if (first.isQueued || (await chats.runs.has(runId))) {
    if ((await chats.run(runId)).status === "needs_key") await chats.resume(caller, runId, {}, modelKey);
    return runId;
  }
  await stored.set(sql, first);
  const message = { text: body.prompt, model: body.model, maxCost: body.maxCost };
  await chats.send({ caller, body: message, modelKey, app: { runId, repoName: body.repo } });
  await stored.set(sql, { ...first, isQueued: true });
  return runId;
}

function replyFor(project: ProjectRecord, { run, progress: { pipeline } }: RunRecord): AppRun | undefined {
  // A pipeline's model has no `ask`.
  if (!pipeline || run.status === "needs_answer") return undefined;
  const { stage, stages, url, missing, repo } = pipeline;
  return {
    runId: run.id,
    projectId: project.fields.id,
    status: run.status === "done" ? "deployed" : run.status,
    stage,
    stages,
    cost: run.usage.cost,
    warnings: run.warnings.map((warning) => redact(warning)),
    missing,
    url,
    siteUrl: url && (url.includes("/a/") ? project.urls?.siteUrl : url),
    repo,
    error: run.error && redact(run.error),
  };
}

/** `undefined` when the project has none, or its chat has been deleted. */
export async function readAppRun({ sql, record }: OpenProject, chats: Chats): Promise<AppRun | undefined> {
  const { runId = "" } = (await stored.get(sql)) ?? {};
  if (!(await chats.runs.has(runId))) return undefined;
  // This wakes the agent, which finds out whether a restart cost the run its key.
  await chats.run(runId);
  const reply = replyFor(record, await chats.runs.get(runId));
  return reply && withoutSecrets(reply, await readSecrets(sql));
}

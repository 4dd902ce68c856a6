import { noSuchRun } from "../agent/records/runs.ts";
import { randomId, sha256Hex } from "../lib/digest.ts";
import { AppBody, AppRun, AppRunIds, AppRunPage, AppRunsQuery, IdempotencyKey } from "../protocol/app-runs.ts";
import { ModelKey } from "../protocol/models.ts";
import { accountOf } from "./env.ts";
import { findStarter, newProjectFields } from "./projects.ts";
import { route } from "./route.ts";

/** One request, one deployed app. */
export const appRuns = [
  route(
    "POST /v1/apps",
    {
      id: "startAppRun",
      summary: "Turn a prompt into a live app",
      body: AppBody,
      headers: { "Idempotency-Key": IdempotencyKey, "X-Model-Key": ModelKey },
      status: 202,
      reply: AppRunIds,
    },
    async (c, { body, headers }) => {
      const { caller } = c.var;
      // The key names the project. So racing requests meet in one Session, and no table of keys is needed.
      const key = headers["Idempotency-Key"] ?? randomId(16);
      const projectId = sha256Hex(`${caller.id}\0${key}`).slice(0, 20);
      const { id: starter, title } = await findStarter();
      const given = { id: projectId, name: body.name ?? title, target: body.target ?? c.var.settings.DEPLOY_TARGET };
      const request = { caller, body, digest: sha256Hex(JSON.stringify(body)), modelKey: headers["X-Model-Key"] };
      const runId = await c.env.SESSIONS.getByName(projectId).startApp(newProjectFields(c, given), starter, request);
      c.header("location", `/v1/apps/${runId}`);
      return { runId, projectId };
    },
  ),
  route(
    "GET /v1/apps",
    { id: "listAppRuns", summary: "The caller's runs, newest first", query: AppRunsQuery, reply: AppRunPage },
    async (c, { query }) => {
      const { ids, next } = await accountOf(c).appRunProjects(query.before);
      const found = await Promise.all(ids.map((id) => c.env.SESSIONS.getByName(id).appRun(c.var.caller.id)));
      return { runs: found.filter((run) => run !== undefined), next };
    },
  ),
  route(
    "GET /v1/apps/{runId}",
    { id: "getAppRun", summary: "Where a run is", reply: AppRun },
    async (c, { params }) => {
      const { runId } = params;
      const projectId = /^[0-9a-f]{20}(?=-)/.exec(runId)?.[0];
      const run = projectId && (await c.env.SESSIONS.getByName(projectId).appRun(c.var.caller.id));
      if (!run || run.runId !== runId) throw noSuchRun();
      return run;
    },
  ),
];

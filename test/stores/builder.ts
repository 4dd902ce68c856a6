import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "../support/client.ts";
import { startGitHub } from "../support/github/index.ts";
import { startProduct } from "../support/product.ts";
import { MODEL_KEY, startScriptedModel } from "../support/scripted-model.ts";

const PATIENCE_MS = 90_000;

/** The product and its stand-ins, to make a store or to open one. Nothing here needs vitest, which make.ts runs without. */
export async function startOnStore(dataDir?: string) {
  const [model, github] = [await startScriptedModel(), await startGitHub()];
  const settings = { ...model.settings, ...github.hosts, ...github.app, ALLOWED_GITHUB_USERS: "alice,bob" };
  const product = await startProduct(settings, undefined, dataDir);
  const { origin, owner } = product;
  const cookieName = `capsule_builder_${new URL(origin).port}`;

  const withKey = (method: string, path: string, body?: unknown, headers = {}) =>
    owner.json(method, path, body, { "x-model-key": MODEL_KEY, ...headers });

  /** Gives the run at `path` once it has ended. */
  async function settled(path: string) {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
      const run = await owner.json("GET", path);
      if (!["queued", "running"].includes(run.status)) return run;
    }
    throw new Error(`${path} did not end`);
  }

  return {
    ...product,
    model,
    github,

    /** Sends a message, and gives its ended run. */
    async ask(project: { path: string }, text: string, attachments: string[] = []) {
      const { runId } = await withKey("POST", `${project.path}/messages`, { text, model: model.choice, attachments });
      return settled(`${project.path}/runs/${runId}`);
    },

    /** Sends `POST /v1/apps` under one fixed key, and gives its ended run. */
    async order(body: object) {
      const { runId } = await withKey("POST", "/v1/apps", body, { "idempotency-key": "the stored run" });
      return settled(`/v1/apps/${runId}`);
    },

    /** Signs in through GitHub, and gives the cookie's value. Its name holds the port, which a store outlasts. */
    async signIn(login: string): Promise<string> {
      const started = await fetch(`${origin}/v1/sign-in/github`, { method: "POST" });
      const headers = { cookie: started.headers.getSetCookie()[0].split(";")[0] };
      const back = await fetch(github.oauth.authorize((await started.json()).url, login), {
        headers,
        redirect: "manual",
      });
      return new RegExp(`${cookieName}=([^;]+)`).exec(back.headers.getSetCookie().join("\n"))[1];
    },
    withSignIn: (value: string) => createClient(origin, undefined, { cookie: `${cookieName}=${value}` }),
    withApiKey: (key: string) => createClient(origin, undefined, { authorization: `Bearer ${key}` }),

    stop: () => Promise.all([product.stop(), model.stop(), github.stop()]).then(() => {}),
  };
}

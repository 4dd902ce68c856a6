import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import { DEFAULT_MODEL, until } from "./agent.ts";
import { capsuleFiles } from "./capsules.ts";
import { MODEL_KEY, TODO_PLAN, writeFile } from "./scripted-model.ts";

export const plan = (changes = {}) => ({ text: JSON.stringify({ ...TODO_PLAN, ...changes }) });

/** The calls that write a small app, whose query `hello` runs `body`. */
export const writeApp = (body = 'return "Hello";') =>
  Object.entries(capsuleFiles(`schema: {}, queries: { hello: query((ctx) => { ${body} }) }`)).map(([path, text]) =>
    writeFile(path, text),
  );

/** Answers any number of runs at once, each by where its own transcript stands. */
export const smallAppScript = ({ tools, messages }) =>
  tools.length === 0 ? plan() : messages.at(-1).role === "tool" ? { text: "Done" } : { calls: writeApp() };

/** One `POST /v1/apps`, which can be sent again. */
export function submission(user, fields = {}, key: string = randomUUID()) {
  const body = { prompt: "A todo app", model: DEFAULT_MODEL, ...fields };
  const post = (headers = {}) =>
    user.requestJson("POST", "/v1/apps", body, { "x-model-key": MODEL_KEY, "idempotency-key": key, ...headers });
  let runId: string;
  const read = () => user.json("GET", `/v1/apps/${runId}`);
  const reaches = (check) =>
    until(async () => {
      const run = await read();
      check(run);
      return run;
    });
  async function start() {
    const response = await post();
    const reply = await response.json();
    expect([response.status, reply.error]).toEqual([202, undefined]);
    runId = reply.runId;
    return reply;
  }
  const settled = () => reaches(({ status }) => expect(["queued", "running"]).not.toContain(status));
  return { post, start, read, reaches, settled, run: () => start().then(settled) };
}

import { setTimeout as sleep } from "node:timers/promises";
import { runProgram } from "../../src/cli/machine.ts";
import { start } from "../../src/cli/start.ts";
import { serveScript } from "./model-server.ts";
import { todoScript } from "./todo-script.ts";

const NOTICE =
  "Demo: this model is a script, not an AI. Whatever you ask, it builds and deploys a todo app with the real tools.";

/** Long enough for a person to follow each step. */
const STEP_MS = 600;

const { origin } = await serveScript((request) => ({ ...todoScript(request), pause: sleep(STEP_MS) }), {
  onFault: console.error,
});
const model = { provider: "custom", id: "scripted-demo", baseUrl: `${origin}/v1` };

console.log(NOTICE);
await runProgram(() =>
  start(process.argv.slice(2), { DEFAULT_MODEL: JSON.stringify(model), MODEL_NOTICE: NOTICE }, "demo"),
);

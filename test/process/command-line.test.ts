import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { until, warmBuilder } from "../support/agent.ts";
import { OWNER_KEY } from "../support/owner-key.ts";
import { smallAppScript } from "../support/pipeline.ts";
import { runProgram } from "../support/program.ts";
import { FOREVER, MODEL_KEY } from "../support/scripted-model.ts";

const { model, product } = await warmBuilder();
const run = (args: string[], env = {}) => runProgram([process.execPath, "bin/capsule-builder.mjs", ...args], env);
const newApp = (args: string[] = [], env: object = { OWNER_KEY, OPENCODE_ZEN_KEY: MODEL_KEY }) =>
  run(["new", "A small app", "--data", product.dataDir, ...args], env);

it("shows the stages, resumes by itself after a restart, and prints the URL alone to stdout", async () => {
  model.always((request) => ({ ...smallAppScript(request), pause: request.tools.length > 0 ? FOREVER : undefined }));
  const ended = newApp(["--name", "From the shell"]);
  await until(() => expect(model.requests).toHaveLength(2));
  model.always(smallAppScript);
  await product.crashAndRestart();
  const { code, stdout, output } = await ended;
  expect([code, stdout]).toEqual([0, `${product.origin}/a/from-the-shell/\n`]);
  expect(output).toMatch(/plan .*build .*sent again.*verify .*deploy .*smoke /s);
  expect(output).not.toContain(MODEL_KEY);
});

it("exits 1 with the run as JSON when it fails", async () => {
  model.always(() => ({ text: "No plan" }));
  const custom = ["--model", "org/model", "--base-url", model.choice.baseUrl, "--json"];
  const { code, stdout } = await newApp(custom, { CAPSULE_BUILDER_KEY: OWNER_KEY, MODEL_KEY });
  expect([code, JSON.parse(stdout)]).toMatchObject([1, { ok: false, status: "failed", stage: "plan" }]);
  expect(model.requests[0].model).toBe("org/model");
});

it.each([
  [[], { OWNER_KEY }, "Set OPENCODE_ZEN_KEY"],
  [[], { OWNER_KEY: "wrong" }, "refused the key"],
  [["--url", "http://example.com"], {}, "--url takes an https address"],
  [["--model", "sonnet"], undefined, "--model takes provider/id"],
  [["--max-cost", "lots"], undefined, "maxCost"],
  [["another prompt"], undefined, "Give one prompt"],
  [["--colour"], undefined, "--colour"],
])("names what is wrong with %j", async (args, env, cause) => {
  expect(await newApp(args, env)).toMatchObject({ code: 1, stdout: "", output: expect.stringContaining(cause) });
});

it("has help, a version, and a doctor that prints JSON", async () => {
  const { version } = JSON.parse(readFileSync("package.json", "utf8"));
  expect(await run(["--version"])).toMatchObject({ code: 0, stdout: `${version}\n` });
  for (const command of [[], ["start"], ["new"], ["doctor"]])
    expect(await run([...command, "--help"])).toMatchObject({ code: 0, stdout: expect.stringContaining("--json") });
  expect(await run(["nwe"])).toMatchObject({ code: 1, output: expect.stringContaining('no command "nwe"') });
  expect(JSON.parse((await run(["doctor", "--json", "--url", product.link])).stdout)).toMatchObject({
    ok: true,
    findings: { length: 8 },
  });
});

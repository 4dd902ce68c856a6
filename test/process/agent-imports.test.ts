import { expect, it } from "vitest";
import { DEFAULT_MODEL, startBuilder, until } from "../support/agent.ts";
import { capsuleFiles } from "../support/capsules.ts";
import { HUNGRY_CLIENT, importFiles, MISTYPED } from "../support/imports.ts";
import { bash, edit, MODEL_KEY, writeFile } from "../support/scripted-model.ts";

const { model, owner } = await startBuilder();

const DONE = { text: "Done" };

async function ask({ path }: { path: string }) {
  const message = { text: "Change it", model: DEFAULT_MODEL };
  const { runId } = await owner.json("POST", `${path}/messages`, message, { "x-model-key": MODEL_KEY });
  return until(async () => {
    const run = await owner.json("GET", `${path}/runs/${runId}`);
    expect(run.status).toBe("done");
    return run;
  });
}

it("deploys and verifies an import with its old error as a warning, and repairs a new one", async () => {
  const project = await importFiles(owner, capsuleFiles("", { "shared/old.ts": MISTYPED }));
  model.play({ calls: [edit("shared/old.ts", "export", "\n\nexport"), bash("deploy")] }, DONE);
  const run = await ask(project);
  expect(run).toMatchObject({ verified: true, warnings: [expect.stringMatching(/came with.*old\.ts:3:/)] });
  expect(run.checks[1]).toMatchObject({ name: "lint", ok: true, caveat: "inherited" });
  expect((await project.detail()).live).not.toBeNull();

  model.play({ calls: [writeFile("shared/new.ts", MISTYPED)] }, DONE, DONE);
  expect(await ask(project)).toMatchObject({ verified: false, error: expect.stringContaining("shared/new.ts:1:") });
});

it("neither verifies nor repairs a page that the sandbox has no memory for", async () => {
  const project = await importFiles(owner, capsuleFiles(""));
  model.play({ calls: [writeFile("client/index.tsx", HUNGRY_CLIENT)] }, DONE);
  const run = await ask(project);
  expect([run.verified, run.error, model.requests.length]).toEqual([false, undefined, 2]);
  expect(run.warnings).toEqual([expect.stringMatching(/unchecked.*out of memory/)]);
  expect(run.checks.at(-1)).toMatchObject({ name: "browse", caveat: "unchecked" });
});

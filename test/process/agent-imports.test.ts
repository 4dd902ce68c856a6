import { expect, it } from "vitest";
import { DEFAULT_MODEL, until, warmBuilder } from "../support/agent.ts";
import { capsuleFiles } from "../support/capsules.ts";
import { HUNGRY_CLIENT, importFiles, MISTYPED, THROWING } from "../support/imports.ts";
import { bash, edit, MODEL_KEY, writeFile } from "../support/scripted-model.ts";

const { model, owner } = await warmBuilder();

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

it.each([
  ["browse", { "client/index.tsx": 'export function App() { throw new Error("Broken"); }' }],
  ["tests", { "a.test.ts": 'it("fails", () => expect(1).toBe(2)); it.skip("waits", () => {});' }],
])("neither verifies nor repairs an import whose %s fails as it did from the start", async (name, files) => {
  const project = await importFiles(owner, capsuleFiles("", files));
  model.play({ calls: [writeFile("NOTES.md", "Fixed")] }, DONE);
  const run = await ask(project);
  expect([run.verified, run.error, model.requests.length]).toEqual([false, undefined, 2]);
  expect(run.checks).toContainEqual(expect.objectContaining({ name, caveat: "inherited" }));
});

it("sends a query that always throws back for repair", async () => {
  const project = await importFiles(owner, capsuleFiles(""));
  const server = (query: string) => String(capsuleFiles(`queries: { q: ${query} }`)["server/index.ts"]);
  const write = (query: string) => ({ calls: [writeFile("server/index.ts", server(query))] });
  model.play(write(THROWING), DONE, write("query(() => 1)"), DONE);
  const run = await ask(project);
  expect(JSON.stringify(model.requests[2])).toContain("[queries] The query q always throws");
  expect([run.verified, run.checks.length]).toEqual([true, 4]);
});

import { expect, it } from "vitest";
import { warmBuilder } from "../support/agent.ts";
import { capsuleFiles } from "../support/capsules.ts";
import { plan, submission, writeApp } from "../support/pipeline.ts";
import { MODEL_KEY, writeFile } from "../support/scripted-model.ts";

const { model, owner } = await warmBuilder();

const NOTES = (query: string) => `
  schema: { notes: table({ text: string(), ownerId: userId() }).index("by_owner", ["ownerId"]) },
  queries: { notes: query((ctx) => ${query}) }`;
const LEAKING = NOTES('ctx.db.notes.withIndex("by_creation").take(10)');
const PRIVATE = NOTES(
  'ctx.db.notes.withIndex("by_owner", (q) => q.eq("ownerId", ctx.auth.requireIdentity().userId)).take(10)',
);

const writeServer = (body: string) => writeFile("server/index.ts", capsuleFiles(body)["server/index.ts"]);
const writeCount = (value: string) => writeFile("shared/count.ts", `export const count: number = ${value};`);

it("warns once of a leak that outlasts a resume, and no longer of one that is mended", { tags: ["slow"] }, async () => {
  const app = submission(owner);
  model.play(
    plan({ pictures: [{ name: "fox", search: "Fox" }] }),
    { text: "No picture fits" },
    { calls: [...writeApp(), writeServer(LEAKING), writeCount('"one"')] },
    { text: "Done" },
    { text: "Looks fine" },
  );
  const failed = await app.run();
  const noPicture = "The plan wants 1 picture, and 0 were found.";
  expect(failed).toMatchObject({ status: "failed", warnings: [noPicture, expect.stringMatching(/^Privacy/)] });

  async function resume(...replies) {
    model.play(...replies);
    const path = `/v1/projects/${failed.projectId}/runs/${failed.runId}/resume`;
    await owner.json("POST", path, {}, { "x-model-key": MODEL_KEY });
    return app.settled();
  }
  expect(await resume({ text: "Still fine" })).toMatchObject({ status: "failed", warnings: failed.warnings });
  expect(await resume({ calls: [writeServer(PRIVATE), writeCount("1")] }, { text: "Mended" })).toMatchObject({
    status: "deployed",
    warnings: [noPicture, "The app has no tests."],
  });
});

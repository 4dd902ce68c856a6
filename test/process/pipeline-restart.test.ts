import { afterAll, expect, it } from "vitest";
import { until } from "../support/agent.ts";
import { startLakebed } from "../support/lakebed/index.ts";
import { plan, smallAppScript, submission, writeApp } from "../support/pipeline.ts";
import { FOREVER, writeFile } from "../support/scripted-model.ts";
import { startTeamBuilder } from "../support/team.ts";

const lakebed = await startLakebed();
afterAll(() => lakebed.stop());
const { model, owner, product, github } = await startTeamBuilder(lakebed.settings);
const releasesOf = async ({ projectId }) =>
  (await owner.json("GET", `/v1/projects/${projectId}/live/releases`)).releases;

/** A hook that kills the builder before it hears the stand-in's answer. */
function crashInHook() {
  const crashed = Promise.withResolvers();
  return { hook: () => crashed.resolve(product.crashAndRestart()), done: crashed.promise };
}

it("takes ten submissions at once through a restart, and deploys each once", async () => {
  // Some runs are held in each of the stages that call the model, and the rest go as far as they can.
  const HOLDS = { 0: ({ tools }) => tools.length === 0, 1: ({ messages }) => messages.at(-1).role === "tool" };
  let held = 0;
  model.always((request) => {
    const isHeld = HOLDS[Number(/\d/.exec(request.messages[0].text)) % 3]?.(request);
    held += isHeld ? 1 : 0;
    return { ...smallAppScript(request), pause: isHeld ? FOREVER : undefined };
  });
  const apps = Array.from({ length: 10 }, (_, n) => submission(owner, { prompt: `App ${n}` }));
  const started = await Promise.all(apps.map((app) => app.start()));
  await until(() => expect(held).toBe(7));
  await product.crashAndRestart();
  model.always(smallAppScript);

  const waiting = await Promise.all(apps.map((app) => app.settled()));
  expect(waiting.filter(({ status }) => status === "needs_key").length).toBeGreaterThanOrEqual(7);
  // Those that wait hold no slot.
  expect((await submission(owner).run()).status).toBe("deployed");
  expect(await Promise.all(apps.map((app) => app.start()))).toEqual(started);
  const runs = await Promise.all(apps.map((app) => app.settled()));
  expect(runs.map(({ status, error }) => error ?? status)).toEqual(Array(10).fill("deployed"));
  expect(new Set(runs.map(({ url }) => url)).size).toBe(10);
  for (const run of runs) expect(await releasesOf(run)).toHaveLength(1);
}, 300_000);

it.each(["images", "verify", "deploy"])("goes on from %s", async (stage) => {
  const slowTest =
    'import { test } from "vitest";\nfor (let n = 0; n < 10; n++) test("slow", () => { for (let i = 0; i < 2e6; i++); });';
  const pictures = [{ name: "fox", search: "Fox" }];
  let pause = stage === "images" ? FOREVER : undefined;
  model.always(({ tools, messages }) => {
    if (tools.length < 4) return tools.length === 0 ? plan({ pictures }) : { text: "None found", pause };
    return messages.at(-1).role === "tool"
      ? { text: "Done" }
      : { calls: [...writeApp(), writeFile("tests/a.test.ts", slowTest)] };
  });
  const app = submission(owner);
  await app.start();
  await app.reaches((run) => expect(run.stage).toBe(stage));
  await product.crashAndRestart();
  pause = undefined;
  if (stage !== "deploy") expect(await app.settled()).toMatchObject({ status: "needs_key", stage });
  const run = await (stage === "deploy" ? app.settled() : app.run());
  expect([run.status, (await releasesOf(run)).length]).toEqual(["deployed", 1]);
});

it("goes on from smoke on Lakebed with no second upload", async () => {
  model.always(smallAppScript);
  const app = submission(owner, { target: "lakebed" });
  lakebed.hooks.afterUpload = ({ app: hosted }) => {
    hosted.outages = Array(50).fill(503);
  };
  await app.start();
  await app.reaches((run) => expect(run).toMatchObject({ stage: "smoke", status: "running" }));
  expect((await app.read()).url).toBeUndefined();
  await product.crashAndRestart();
  lakebed.deploys[0].app.outages = [];
  expect(await app.settled()).toMatchObject({ status: "deployed", url: `${lakebed.deploys[0].app.url}/` });
  expect(lakebed.uploads.splice(0)).toHaveLength(1);
});

it("fails, and makes no second app, when an upload to Lakebed got no answer", async () => {
  const app = submission(owner, { target: "lakebed" });
  const crash = crashInHook();
  lakebed.hooks.afterUpload = crash.hook;
  await app.start();
  await crash.done;
  expect(await app.settled()).toMatchObject({
    status: "failed",
    stage: "deploy",
    error: expect.stringContaining("cannot tell"),
  });
  expect(lakebed.uploads.splice(0)).toHaveLength(1);
});

it("goes on from save, with one repository and one commit", async () => {
  await owner.json("PUT", "/v1/me/github", { token: github.oauth.issue("alice") });
  const app = submission(owner, { repo: "saved" });
  const crash = crashInHook();
  github.hooks.afterPush = crash.hook;
  await app.start();
  await crash.done;
  expect(await app.settled()).toMatchObject({ status: "deployed", repo: "alice/saved" });
  expect([github.repo("alice/saved").git("rev-list", "--count", "main"), github.pushes.length]).toEqual(["1", 1]);
});

it("neither waits for a key nor runs for ever", async () => {
  model.always(() => ({ text: "Thinking", pause: FOREVER }));
  const [waits, runs] = [submission(owner), submission(owner)];
  await waits.start();
  await product.crashAndRestart({ KEY_WAIT_SECONDS: "1", APP_RUN_SECONDS: "1" });
  await runs.start();
  for (const [app, setting] of [
    [waits, "KEY_WAIT_SECONDS"],
    [runs, "APP_RUN_SECONDS"],
  ])
    await app.reaches((run) =>
      expect(run).toMatchObject({ status: "failed", error: expect.stringContaining(setting) }),
    );
  expect((await waits.run()).status).toBe("failed");
});

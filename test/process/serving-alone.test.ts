import { readFileSync } from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { capsuleOf } from "../../scripts/bench/capsules.ts";
import { deploy, startRig } from "../../scripts/bench/rig.ts";
import { connect } from "../../scripts/bench/socket.ts";
import { workerOptions } from "../../src/cli/serve.ts";

/** Words that only these parts hold. */
const HEAVY_PARTS = {
  TypeScript: "Cannot find name '{0}'",
  sucrase: "disableESTransforms",
  Tailwind: "@tailwind utilities",
  "just-bash": "maxLoopIterations",
  "the agent": "builder.message",
  "the models' catalog": "openrouter.ai/api",
};

it("serves a live app from a Worker whose compiler, shell, agent and models cannot load", async () => {
  const whole = await startRig();
  const project = await whole.projectOf(capsuleOf(5));
  const { pathname } = new URL(await deploy(project).finally(whole.stop));

  const broken = new Set();
  const modules = workerOptions({}).modules.map((module) => {
    const code = readFileSync(module.path, "utf8");
    const parts = Object.entries(HEAVY_PARTS).flatMap(([part, words]) => (code.includes(words) ? part : []));
    for (const part of parts) broken.add(part);
    return parts.length === 0 ? module : { ...module, contents: `throw new Error("Loaded ${parts}");${code}` };
  });
  expect(broken).toEqual(new Set(Object.keys(HEAVY_PARTS)));
  const rig = await startRig({ dataDir: whole.dataDir, changes: { modules } });
  onTestFinished(rig.stop);

  expect((await fetch(rig.origin + pathname)).status).toBe(200);
  const visitor = await connect(rig.origin + pathname);
  await visitor.must({ op: "mutation.run", name: "add", args: ["main", "A note"] });
  const { data } = await visitor.must({ op: "query.subscribe", name: "newest", args: ["main"] });
  visitor.close();
  expect(data).toMatchObject([{ text: "A note" }]);
  await expect(rig.owner.project(project.id).run("build")).rejects.toThrow();
});

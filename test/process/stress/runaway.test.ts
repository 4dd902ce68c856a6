import { expect, it } from "vitest";
import { connect } from "../../../scripts/bench/socket.ts";
import { until, warmBuilder } from "../../support/agent.ts";
import { capsuleFiles } from "../../support/capsules.ts";
import { add, deployTally } from "./tally.ts";

const { owner } = await warmBuilder();

const SUSPENDED = "This app is suspended for a minute: its code ran out of time or memory 3 times in a minute";

const filesOf = (answer: string) =>
  capsuleFiles(`
    queries: { calm: query(() => "${answer}") },
    actions: {
      spin: action(() => { for (;;); }),
      spinLater: action(async () => { await new Promise((resolve) => setTimeout(resolve, 100)); for (;;); }),
    },
    endpoints: { ping: endpoint({ method: "GET", path: "/ping" }, () => text("pong")) }`);

async function deployRunaway() {
  const project = await owner.createProject({ files: filesOf("first") });
  const { url } = JSON.parse(await project.run("deploy --json"));
  return { project, url, visitor: await connect(url) };
}

it.each(["spin", "spinLater"])(
  "answers a neighbour between any two overruns of %s",
  { tags: ["slow"] },
  async (name) => {
    const neighbour = await deployTally(owner);
    const client = await connect(neighbour.url);
    await client.must(add("warm"));
    const { visitor } = await deployRunaway();
    const events: string[] = [];
    let isOver = false;
    const calls = Array.from({ length: 10 }, async () => {
      const { error } = await visitor.ask({ op: "action.run", name });
      if (error?.includes("computed for more")) events.push("overrun");
    });
    const over = Promise.all(calls).then(() => {
      isOver = true;
    });
    for (let n = 0; !isOver; n++) {
      await client.must(add(`mark ${n}`));
      events.push("answer");
    }
    await over;
    expect(events.filter((event) => event === "overrun").length).toBeGreaterThan(1);
    expect(events.join()).not.toContain("overrun,overrun");
  },
);

async function suspended() {
  const app = await deployRunaway();
  for (let overruns = 0; overruns < 3; overruns++) {
    expect((await fetch(`${app.url}ping`)).status).toBe(200);
    await expect(app.visitor.must({ op: "action.run", name: "spin" })).rejects.toThrow("computed for more");
  }
  const pushed: unknown[] = [];
  app.visitor.onPush = (frame) => pushed.push(JSON.parse(frame).data);
  await expect(app.visitor.must({ op: "query.subscribe", name: "calm" })).rejects.toThrow(SUSPENDED);
  const refusal = await fetch(`${app.url}ping`);
  expect([refusal.status, await refusal.text()]).toEqual([503, expect.stringContaining(SUSPENDED)]);
  return { ...app, pushed };
}

it("suspends an app at its third overrun, says so in its log, and resumes it with a new release", async () => {
  const { project, pushed } = await suspended();
  expect(await project.run("logs --live")).toContain(SUSPENDED);
  await project.write(filesOf("second"));
  await project.run("deploy");
  await until(() => expect(pushed).toContain("second"));
});

it("resumes an app by itself, with the queries that it refused", { tags: ["slow"] }, async () => {
  const { url, pushed } = await suspended();
  await until(() => expect(pushed).toContain("first"));
  expect((await fetch(`${url}ping`)).status).toBe(200);
});

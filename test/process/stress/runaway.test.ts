import { expect, it } from "vitest";
import { connect } from "../../../scripts/bench/socket.ts";
import { until, warmBuilder } from "../../support/agent.ts";
import { capsuleFiles } from "../../support/capsules.ts";
import { add, deployTally } from "./tally.ts";

const { owner } = await warmBuilder();

const SUSPENDED = "is suspended for a minute";

const files = capsuleFiles(`
    queries: { heavy: query((_, megabytes: number) => new Uint8Array(megabytes * 2 ** 20) && "first") },
    actions: {
      spin: action(() => { for (;;); }),
      spinLater: action(async () => { await new Promise((resolve) => setTimeout(resolve, 100)); for (;;); }),
    }`);

async function deployRunaway() {
  const project = await owner.createProject({ files });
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

it("resumes a query by itself, for the subscribers that it refused", { tags: ["slow"] }, async () => {
  const { visitor } = await deployRunaway();
  const subscribe = (megabytes: number) =>
    visitor.must({ op: "query.subscribe", name: "heavy", args: [megabytes], subscriptionId: String(megabytes) });
  for (const megabytes of [40, 41, 42]) await expect(subscribe(megabytes)).rejects.toThrow("ran out of memory");
  const pushed: unknown[] = [];
  visitor.onPush = (frame) => pushed.push(JSON.parse(frame).data);
  await expect(subscribe(10)).rejects.toThrow(SUSPENDED);
  await until(() => expect(pushed).toContain("first"));
});

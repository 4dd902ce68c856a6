import { setTimeout as sleep } from "node:timers/promises";
import { capsuleFiles } from "../../../test/support/capsules.ts";
import { ENDLESS, endlessActions } from "../../../test/support/runaways.ts";
import { CALLS_AT_ONCE, startSlowHost, WAITING_APP } from "../../../test/support/slow-hosts.ts";
import { timed } from "../measure.ts";
import { deploy } from "../rig.ts";
import { connect } from "../socket.ts";
import { GUEST_BUDGET_MS, type Scenario, SHORT_WAIT_MS } from "./scenario.ts";

const OVERRUN = /computed for more than|is suspended/;

/** Each call is another visitor's, and they all arrive at once. */
const runaway = (what: string, ...names: (keyof typeof ENDLESS)[]): Scenario => ({
  name: (scale) => `Runaway ${what}, ${Math.max(scale, names.length)} at once`,
  maxWaitMs: GUEST_BUDGET_MS,
  async prepare(rig, scale, cleanUp) {
    const project = await rig.projectOf(capsuleFiles(endlessActions()));
    await project.run("build");
    const { previewUrl } = await project.detail();
    const visitors = await Promise.all(
      Array.from({ length: Math.max(scale, names.length) }, () => connect(rig.origin + previewUrl)),
    );
    for (const visitor of visitors) cleanUp.defer(visitor.close);
    return async () => {
      const replies = await Promise.all(
        visitors.map((visitor, index) => visitor.ask({ op: "action.run", name: names[index % names.length] })),
      );
      const wrong = replies.find(({ error = "" }) => !OVERRUN.test(error));
      if (wrong) throw new Error(JSON.stringify(wrong));
      return undefined;
    };
  },
});

const runawayTests: Scenario = {
  name: (scale) => `Runaway tests, ${scale + 1} in one file`,
  maxWaitMs: GUEST_BUDGET_MS,
  async prepare(rig, scale) {
    const tests = Array.from({ length: scale + 1 }, (_, n) => `test("spins ${n}", () => { ${ENDLESS.stringify} });`);
    const file = `import { test } from "lakebed/testing";\n${tests.join("\n")}`;
    const project = await rig.projectOf(capsuleFiles("", { "tests/spin.test.ts": file }));
    await project.run("build");
    return async () => {
      const output = await project.run("tests 2>&1; true");
      if (!OVERRUN.test(output)) throw new Error(output);
      return undefined;
    };
  },
};

const slowHosts: Scenario = {
  name: (scale) => `${6 * scale} apps wait on slow hosts`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale, cleanUp) {
    const site = await startSlowHost();
    cleanUp.defer(site.stop);
    const visitors = [];
    while (visitors.length < 6 * scale) {
      const project = await rig.projectOf(WAITING_APP);
      await rig.owner.json("PUT", `${project.path}/allowed-hosts`, { hosts: [site.host] });
      await project.run("build");
      const visitor = await connect(rig.origin + (await project.detail()).previewUrl);
      cleanUp.defer(visitor.close);
      visitors.push(visitor);
    }
    const waiting = visitors;
    const another = await rig.projectOf(WAITING_APP);
    const reader = await connect(await deploy(another));
    cleanUp.defer(reader.close);
    return async () => {
      const relay = { op: "action.run", name: "relay", args: [`${site.origin}/1`] };
      const calls = waiting.flatMap((visitor) => Array.from({ length: CALLS_AT_ONCE }, () => visitor.ask(relay)));
      await sleep(2000);
      const queryMs = await timed(() => reader.must({ op: "query.subscribe", name: "calm" }));
      const buildMs = await timed(() => another.run("echo '// edited' >> server/index.ts && build"));
      await sleep(500);
      site.answer();
      const answered = (await Promise.all(calls)).filter(({ ok }) => ok).length;
      return `Another app's query: ${queryMs.toFixed(0)} ms. Its build: ${buildMs.toFixed(0)} ms. ${answered} of ${calls.length} waiting calls succeeded`;
    };
  },
};

export const scenarios = [
  runaway("`JSON.stringify`", "stringify"),
  runaway("`toISOString`", "toISOString"),
  runaway("`indexOf`, sort, BigInt and PBKDF2", "indexOf", "sort", "bigInt", "pbkdf2"),
  runawayTests,
  slowHosts,
];

import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { connect } from "../../../scripts/bench/socket.ts";
import { NOTES, startBuilder, until } from "../../support/agent.ts";
import { bash, MODEL_KEY } from "../../support/scripted-model.ts";
import { seed, sized } from "./size.ts";
import { add, deployTally } from "./tally.ts";

const KILLS = sized(4, 50);
const settings = { OPENCODE_ZEN_KEY: MODEL_KEY, APP_REQUESTS_PER_MINUTE: "1000000" };
const { model, product, owner, newProject } = await startBuilder(settings);

/**
 * Work to repeat until a kill. `step` does the n-th piece. After the restart, `check` is told which pieces were
 * acknowledged; the one that was cut may have happened or not.
 */
const WORK = {
  async saves() {
    const project = await newProject(NOTES);
    return {
      step: (n) => project.write({ "saved.txt": `${n}\n`.repeat(20_000) }),
      async check(done, cut) {
        const lines = (await project.read("saved.txt")).trim().split("\n");
        expect([lines.length, new Set(lines).size]).toEqual([20_000, 1]);
        expect(Number(lines[0])).toBeGreaterThanOrEqual(done.at(-1));
        expect(Number(lines[0])).toBeLessThanOrEqual(cut);
      },
    };
  },

  async restores() {
    const project = await newProject(NOTES);
    const ids = [];
    for (const side of [0, 1]) {
      await project.run(`for file in a b c d e; do echo ${side} > $file; done`);
      ids.push((await project.call("POST", "/versions", { name: `Side ${side}` })).id);
    }
    return {
      step: (n) => project.call("POST", `/versions/${ids[n % 2]}/restore`, {}),
      check: async () => expect(await project.run("cat a b c d e")).toMatch(/^([01]\n)\1{4}$/),
    };
  },

  async runs() {
    const project = await newProject(NOTES);
    model.always(({ messages }) =>
      messages.at(-1).role === "user"
        ? { calls: [bash(`echo ${/#(\d+)#/.exec(messages.at(-1).text)?.[1]} >> log`)] }
        : { text: "Done" },
    );
    const accepted = [];
    return {
      async step(n) {
        accepted.push(await project.send(`#${n}#`, {}, null));
        while (/queued|running/.test((await project.runOf(accepted.at(-1))).status)) await sleep(20);
      },
      async check(done) {
        for (const runId of accepted.splice(0)) expect((await project.settled(runId)).status).toBe("done");
        const logged = (await project.read("log")).trim().split("\n").map(Number);
        expect(logged).toEqual([...new Set(logged)]);
        expect(logged).toEqual(expect.arrayContaining(done));
      },
    };
  },

  async deploys() {
    const { project, url } = await deployTally(owner);
    return {
      async step(n) {
        await project.write({ "client/index.tsx": `export function App() { return <p>Release ${n}</p>; }` });
        await project.run("deploy");
      },
      async check(done, cut) {
        const { releases } = await owner.json("GET", `${project.path}/live/releases`);
        const { id } = releases.find(({ current }) => current);
        // The first release is the app as it was made.
        expect(id - 1).toBeGreaterThanOrEqual(done.length);
        expect(id - 1).toBeLessThanOrEqual(cut + 1);
        const visitor = await connect(url);
        expect((await visitor.must({ op: "query.subscribe", name: "tally", args: [] })).data).toEqual({ total: 0 });
        visitor.close();
      },
    };
  },

  async liveWrites() {
    const { url, stored } = await deployTally(owner);
    const { token } = await (await fetch(`${url}__lakebed/auth/session`, { method: "POST", body: "{}" })).json();
    let client = await connect(url, token);
    return {
      step: (n) => client.must(add(String(n))),
      async check(_, cut) {
        // As the SDK does, it sends the unanswered write again under the same key.
        client = await connect(url, token);
        await client.must(add(String(cut)));
        const marks = Array.from({ length: cut + 1 }, (_, n) => String(n));
        expect(await stored()).toEqual({ totals: [cut + 1], marks: marks.sort() });
      },
    };
  },
};

it(`loses and repeats no acknowledged write over ${KILLS} kills`, { timeout: 60_000 * KILLS }, async () => {
  const workers = [];
  for (const [name, start] of Object.entries(WORK)) {
    const work = await start();
    await work.step(0);
    workers.push({ ...work, name, done: [0], at: 0 });
  }

  for (const delay of await fc.sample(fc.noBias(fc.integer({ min: 20, max: 2500 })), { seed, numRuns: KILLS })) {
    let isKilling = false;
    const working = workers.map(async (worker) => {
      try {
        while (!isKilling) {
          await worker.step(++worker.at);
          worker.done.push(worker.at);
        }
      } catch (error) {
        return isKilling ? undefined : `${worker.name}: ${error}`;
      }
    });
    await sleep(delay);
    isKilling = true;
    await product.crashAndRestart();
    expect((await Promise.all(working)).filter(Boolean)).toEqual([]);

    const { projects } = await until(() => owner.json("GET", "/v1/projects"));
    expect(projects).toHaveLength(workers.length);
    for (const { id } of projects) await owner.project(id).detail();
    for (const { check, done, at } of workers) await check(done, at);
  }
});

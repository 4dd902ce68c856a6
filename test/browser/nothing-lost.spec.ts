// Two tabs, the agent, the queue, the API and crashes take turns in a seeded order. The model is the list of words that
// they wrote, and each must be found at the end. `SEED=n ROUNDS=n` tries other orders.
import type { Page } from "@playwright/test";
import * as fc from "fast-check";
import { addKey, composer, expect, test } from "./builder-agent.ts";
import { button, editorOf } from "./builder-page.ts";
import { BusyProject, FILE, pressIfThere } from "./busy-project.ts";
import { lines, statusOf } from "./code-page.ts";

const STEPS_IN_A_ROUND = 60;
const seed = Number(process.env.SEED ?? 1);
const numRuns = Number(process.env.ROUNDS ?? 2);

type Step = (world: BusyProject, where: { tab: Page; index: number; line: number }) => unknown;

const press =
  (name: string): Step =>
  (_, { tab }) =>
    pressIfThere(button(tab, name));
const network =
  (state: string): Step =>
  (world, { index }) =>
    world.network.splice(index, 1, state);

/** Each has its weight. */
const STEPS: Record<string, [number, Step]> = {
  type: [12, (world, { tab, line }) => world.type(tab, line)],
  saveMine: [5, press("Save mine")],
  useTheirs: [3, press("Use theirs")],
  compose: [2, (world, { tab }) => world.compose(tab)],
  send: [8, (world, { tab }) => world.send(tab)],
  editQueued: [3, press("Edit")],
  steer: [1, press("Steer now")],
  stop: [1, press("Stop")],
  resumeQueue: [2, press("Resume queue")],
  letAgentGo: [8, (world) => world.letAgentGo()],
  cutNetwork: [1, network("isDown")],
  loseReplies: [1, network("losesReplies")],
  mendNetwork: [5, network("works")],
  reload: [2, (_, { tab }) => tab.reload().then(() => editorOf(tab).waitFor())],
  closeAndOpen: [1, (world, { index }) => world.openTab(index, world.tabs[1 - index])],
  crash: [1, (world) => world.product.crashAndRestart()],
  replaceByApi: [
    2,
    (world, { line }) => world.project.write({ [FILE]: lines({ [line]: world.newWord(world.fileWords) }) }),
  ],
  restore: [
    1,
    async ({ product, project }, { line }) => {
      const { versions } = await product.owner.json("GET", `${project.path}/versions`);
      const withFile = versions.findIndex(({ name }) => name === "Start") + 1;
      const path = `${project.path}/versions/${versions[line % withFile].id}/restore`;
      // It is refused during a run.
      expect([201, 409]).toContain((await product.owner.requestJson("POST", path, {})).status);
    },
  ],
};

const step = fc.record({
  name: fc.constantFrom(...Object.entries(STEPS).flatMap(([name, [weight]]) => Array(weight).fill(name))),
  index: fc.constantFrom(0, 1),
  line: fc.constantFrom(1, 4, 8),
});
const round = fc.array(step, { minLength: STEPS_IN_A_ROUND, maxLength: STEPS_IN_A_ROUND });

test.use({ actionTimeout: 30_000 });

const missingFrom = (text: string, words: string[]) => words.filter((word) => !text.includes(word));

for (const [number, steps] of (await fc.sample(fc.noBias(round), { seed, numRuns })).entries()) {
  test(`no text is lost, in order ${number + 1} of seed ${seed}`, async ({ page, agent: { model, product } }) => {
    test.slow();
    const project = await product.owner.createProject({ files: { [FILE]: lines() } });
    await product.owner.json("POST", `${project.path}/versions`, { name: "Start" });
    await page.goto(product.link.replace("/#", `/projects/${project.id}/code/${FILE}#`));
    const world = new BusyProject(product, project);
    model.always(world.reply);
    await addKey(page);
    for (const index of [0, 1]) await world.openTab(index, page);
    await page.close();

    for (const { name, index, line } of steps) {
      await test.step(`${name} in tab ${index}`, async () => {
        await STEPS[name][1](world, { tab: world.tabs[index], index, line });
      });
    }

    // A draft counts only if a person can get it back, so one new tab settles all that the two have left.
    const [url, context] = [world.tabs[0].url(), world.tabs[0].context()];
    for (const tab of world.tabs) await tab.close();
    const last = await context.newPage();
    await last.goto(url);
    const setAside = last.getByText("were set aside").locator("xpath=ancestor::*[.//button][1]");
    await expect(async () => {
      world.letAgentGo();
      for (const name of ["Save mine", "Resume queue", "Send", "Keep as it is"]) await pressIfThere(button(last, name));
      await pressIfThere(setAside.getByRole("button", { name: "Undo" }));

      const runs = await world.runs();
      const chat = [await composer(last).inputValue(), ...runs.map(({ text }) => text)].join();
      expect({
        status: await statusOf(last).textContent(),
        unfinished: runs.filter(({ status }) => /queued|running|needs_key/.test(status)),
        lostFromFile: missingFrom(await world.fileAndHistory(), world.fileWords),
        lostFromChat: missingFrom(chat, world.chatWords),
      }).toEqual({ status: "Saved", unfinished: [], lostFromFile: [], lostFromChat: [] });
    }).toPass({ timeout: 90_000, intervals: [100] });
    expect(model.faults).toEqual([]);
  });
}

import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { startProduct } from "../../test/support/product.ts";
import { startScriptedModel, writeFile } from "../../test/support/scripted-model.ts";

const ROUNDS = 3;

/** What the real browser adds to a run on each starter. It ends between runs, so each pays for its start. */
export async function browserCheck(): Promise<void> {
  const model = await startScriptedModel(undefined, { key: null });
  const browsers = ["none", ""].map((url) => startProduct({ BROWSER_CDP_URL: url, BROWSER_IDLE_SECONDS: "0.01" }));
  const builders = await Promise.all(browsers);

  async function secondsOfRun({ owner }: (typeof builders)[number], starter: string): Promise<number> {
    const { path } = await owner.createProject({ starter });
    model.play({ calls: [writeFile("NOTES.md", "Notes")] }, { text: "Done" });
    await sleep(1000);
    const began = performance.now();
    const { runId } = await owner.json("POST", `${path}/messages`, { text: "Go", model: model.choice });
    for (;;) {
      const { status, verified, error } = await owner.json("GET", `${path}/runs/${runId}`);
      if (verified) return (performance.now() - began) / 1000;
      if (!/queued|running/.test(status)) throw new Error(`${starter} is not verified: ${error}`);
      await sleep(50);
    }
  }

  try {
    for (const builder of builders) await secondsOfRun(builder, "todos");
    console.log("\n| Starter | A run without a browser, s | With one |\n| --- | --- | --- |");
    for (const starter of readdirSync("examples")) {
      const medians = [];
      for (const builder of builders) {
        const times = [];
        for (let round = 0; round < ROUNDS; round++) times.push(await secondsOfRun(builder, starter));
        medians.push(times.sort((a, b) => a - b)[(ROUNDS - 1) / 2]?.toFixed(1));
      }
      console.log(`| ${starter} | ${medians.join(" | ")} |`);
    }
  } finally {
    await Promise.all([model, ...builders].map(({ stop }) => stop()));
  }
}

import { aiApp } from "../../test/support/ai-app.ts";
import { serveScript } from "../demo/model-server.ts";
import { inspect, memoryInUse } from "./inspector.ts";
import { deploy, startRig } from "./rig.ts";

const MODELS = [
  ["Chat Completions", "custom", "scripted"],
  ["Responses", "openai", "gpt-5"],
  ["Anthropic's Messages", "anthropic", "claude-haiku-4-5"],
  ["Gemini", "google", "gemini-2.5-flash"],
];

/** What the first call of `ctx.ai` adds to an isolate that only serves an app. A refusal loads as much code as a reply. */
export async function aiMemory(): Promise<void> {
  const { origin, stop } = await serveScript(() => ({ text: "Hello" }), { onFault() {} });
  const settings = { OPENAI_ORIGIN: origin, ANTHROPIC_ORIGIN: origin, GEMINI_ORIGIN: origin };
  const builder = await startRig({ settings });
  const paths = [];
  for (const [, provider, id] of MODELS) {
    const project = await builder.projectOf(aiApp());
    const model = { provider, id, baseUrl: provider === "custom" ? `${origin}/v1` : undefined };
    await builder.owner.json("PUT", `${project.path}/connections/ai`, { model, key: "a-key-for-the-bench" });
    paths.push(new URL(await deploy(project)).pathname);
  }
  await builder.stop();

  console.log(
    "\n| The first call of ctx.ai, over | Adds heap, MiB | And external strings | Takes ms |\n| --- | --- | --- | --- |",
  );
  for (const [index, path] of paths.entries()) {
    const rig = await startRig({ dataDir: builder.dataDir, settings, inspect: true, v8Flags: "--expose-gc" });
    const inspector = await inspect(await rig.inspectorUrl());
    const ask = async (prompt: string) =>
      (await fetch(`${rig.origin}${path}ask`, { method: "POST", body: JSON.stringify({ prompt }) })).text();
    // An empty prompt is refused before the model's code loads.
    await ask("");
    const before = await memoryInUse(inspector);
    const began = performance.now();
    await ask("Hi");
    const ms = performance.now() - began;
    const after = await memoryInUse(inspector);
    const added = [after.heap - before.heap, after.buffers - before.buffers].map((mib) => mib.toFixed(1));
    console.log(`| ${[MODELS[index]?.[0], ...added, Math.round(ms)].join(" | ")} |`);
    inspector.close();
    await rig.stop();
  }
  await stop();
}

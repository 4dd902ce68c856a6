import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { workerOptions } from "../../src/cli/serve.ts";
import { capsuleOf } from "./capsules.ts";
import { inspect } from "./inspector.ts";
import { median, timed } from "./measure.ts";
import { deploy, startRig } from "./rig.ts";
import { connect } from "./socket.ts";

/** Words that only these parts hold. */
const HEAVY_PARTS = {
  TypeScript: "createSemanticDiagnosticsBuilderProgram",
  sucrase: "disableESTransforms",
  Tailwind: "@tailwind utilities",
  "just-bash": "maxLoopIterations",
  "the agent": "builder.message",
};

async function timeToAnswer(worker: object): Promise<number> {
  const miniflare = new Miniflare(convertV4MiniflareOptions({ ...worker, port: 0, cf: false } as never));
  return timed(async () => (await fetch(new URL("/health", await miniflare.ready))).text()).finally(() =>
    miniflare.dispose(),
  );
}

/** The Worker's modules that run in a new isolate whose only work is to serve a live app. */
async function modulesToServe(): Promise<string[]> {
  const first = await startRig();
  const path = new URL(await deploy(await first.projectOf(capsuleOf(5))).finally(first.stop)).pathname;
  const rig = await startRig({ dataDir: first.dataDir, inspect: true });
  const { send, close } = await inspect(await rig.inspectorUrl());
  await send("Profiler.enable");
  await send("Profiler.startPreciseCoverage", { callCount: true });
  await (await fetch(rig.origin + path)).text();
  const visitor = await connect(rig.origin + path);
  await visitor.must({ op: "mutation.run", name: "add", args: ["main", "A note"] });
  await visitor.must({ op: "query.subscribe", name: "newest", args: ["main"] });
  const { result } = await send<{ result: { url: string }[] }>("Profiler.takePreciseCoverage");
  visitor.close();
  close();
  await rig.stop();
  return result.flatMap(({ url }) => (url.endsWith(".js") ? basename(url) : []));
}

export async function startup(): Promise<void> {
  const product = workerOptions({});
  const empty = {
    ...product,
    durableObjects: {},
    modules: true,
    script: "export default { fetch: () => new Response() }",
  };
  const times: [number[], number[]] = [[], []];
  for (let round = 0; round < 9; round++) {
    times[0].push(await timeToAnswer(product));
    times[1].push(await timeToAnswer(empty));
  }
  console.log(
    `\nStartup: ${(median(times[0]) - median(times[1])).toFixed(0)} ms more than an empty Worker's ${median(times[1]).toFixed(0)} ms.`,
  );

  const code = (await modulesToServe()).map((name) => readFileSync(join(product.modulesRoot, name), "utf8")).join("");
  const loaded = Object.entries(HEAVY_PARTS).flatMap(([part, mark]) => (code.includes(mark) ? part : []));
  const parts = Object.keys(HEAVY_PARTS).join(", ");
  console.log(
    `Serving a live app runs ${(code.length / 1024).toFixed(0)} KiB of modules. Of ${parts}, they hold ${loaded.join(", ") || "none"}.`,
  );
}

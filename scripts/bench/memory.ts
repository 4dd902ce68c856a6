import { npmRegistry } from "../../src/cli/npm-registry.ts";
import { serveScript } from "../demo/model-server.ts";
import { capsuleOf, EDITED, inCapsuleDialect, titleOf } from "./capsules.ts";
import { type Inspector, inspect, memoryInUse } from "./inspector.ts";
import { addTenPackages } from "./packages.ts";
import { chat, deploy, type Rig, startRig } from "./rig.ts";
import { connect } from "./socket.ts";

const PROJECTS = 20;
const EDITS = 500;
const EDITS_PER_TURN = 5;
const EDITS_PER_READING = 100;
/** Packages fill the isolate's budget with caches on the heap, as the largest of the neighbours' actions do. */
const HEAP_CAP_MIB = { plain: 88, withPackages: 94 };

async function retained(inspector: Inspector): Promise<string> {
  const { heap, wasm, buffers } = await memoryInUse(inspector);
  return [heap, wasm, heap + wasm, buffers].map((mib) => mib.toFixed(1)).join(" | ");
}

/** Half of the projects have 50 files. Each has had a chat, and has a visitor on its live app throughout. */
async function useInTurn(rig: Rig, hasPackages: boolean, onReading: (edits: number) => Promise<void>): Promise<void> {
  const { origin, stop } = await serveScript(() => ({ text: "Hello" }), { onFault: console.error });
  const model = { provider: "custom", id: "scripted", baseUrl: `${origin}/v1` };
  const apps = [];
  for (let n = 0; n < PROJECTS; n++) {
    const files = capsuleOf(n % 2 === 0 ? 5 : 50, `project ${n}`);
    const project = await rig.projectOf(hasPackages ? inCapsuleDialect(files) : files);
    if (hasPackages) await addTenPackages(project);
    await chat(rig, project, "Hello", model);
    const visitor = await connect(await deploy(project));
    await visitor.must({ op: "query.subscribe", name: "newest", args: ["main"] });
    apps.push({ project, visitor });
  }
  for (let edit = 0; edit < EDITS; edit++) {
    const { project, visitor } = apps[Math.floor(edit / EDITS_PER_TURN) % PROJECTS] ?? {};
    await project?.write({ [EDITED]: titleOf(edit + 1) });
    await project?.run("lint && build");
    await visitor?.must({ op: "mutation.run", name: "add", args: ["main", `Note ${edit}`] });
    if ((edit + 1) % EDITS_PER_READING === 0) await onReading(edit + 1);
  }
  for (const { visitor } of apps) visitor.close();
  await stop();
}

/** With `hasPackages`, each project uses ten from the real registry. */
export async function memory(hasPackages: boolean): Promise<void> {
  const settings = hasPackages ? { NPM_REGISTRY: await npmRegistry() } : {};
  console.log(
    `\n| After edits${hasPackages ? ", with ten packages in each project" : ""} | Heap MiB | Wasm MiB | Together | Buffers and external strings |\n| --- | --- | --- | --- | --- |`,
  );
  const measured = await startRig({ settings, inspect: true, v8Flags: "--expose-gc" });
  const inspector = await inspect(await measured.inspectorUrl());
  await useInTurn(measured, hasPackages, async (edits) =>
    console.log(`| ${edits} | ${await retained(inspector)} |`),
  ).finally(() => {
    inspector.close();
    return measured.stop();
  });

  const cap = hasPackages ? HEAP_CAP_MIB.withPackages : HEAP_CAP_MIB.plain;
  const capped = await startRig({ settings, v8Flags: `--max-old-space-size=${cap}` });
  await useInTurn(capped, hasPackages, async () => {}).finally(capped.stop);
  console.log(`\nThe same run passed with V8's heap capped at ${cap} MiB.`);
}

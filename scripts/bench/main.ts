import { writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { totalsAndSearch } from "./bookings.ts";
import { channelMessage } from "./channel.ts";
import { growth } from "./growth.ts";
import { inspect } from "./inspector.ts";
import { queuedJobs } from "./jobs.ts";
import { fanOut, manyRows, queryAndMutation } from "./live.ts";
import { HEADER } from "./measure.ts";
import { addingPackages, editWithPackages } from "./packages.ts";
import { cachedPage, firstVisit, lighthouse } from "./pages.ts";
import { newProject, saveToPreview } from "./preview.ts";
import { startRig } from "./rig.ts";
import { editLintBuild, serverTests } from "./toolchain.ts";

const PAIRS = {
  edit: editLintBuild,
  save: saveToPreview,
  new: newProject,
  tests: serverTests,
  live: queryAndMutation,
  subscribers: fanOut,
  channel: channelMessage,
  rows: manyRows,
  bookings: totalsAndSearch,
  jobs: queuedJobs,
  growth,
  visit: firstVisit,
  page: cachedPage,
  lighthouse,
};
const AT_OWN_HOSTS = ["visit", "page", "lighthouse"];
const NAMES = [
  ...Object.keys(PAIRS),
  "packages",
  "browser",
  "memory",
  "package-memory",
  "ai-memory",
  "startup",
  "fuel",
  "neighbours",
];

const { values, positionals } = parseArgs({ options: { profile: { type: "string" } }, allowPositionals: true });
if (positionals.some((name) => !NAMES.includes(name))) {
  console.error(`Usage: npm run bench -- [${NAMES.join("|")}]... [--profile FOLDER]`);
  process.exit(2);
}
const isWanted = (name: string) => positionals.length === 0 || positionals.includes(name);

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}\n\n${HEADER}`);
for (const [name, run] of Object.entries(PAIRS).filter(([name]) => isWanted(name))) {
  const settings = AT_OWN_HOSTS.includes(name) ? { APPS_DOMAIN: "localhost" } : {};
  const rig = await startRig({ inspect: values.profile !== undefined, settings });
  const inspector = values.profile === undefined ? undefined : await inspect(await rig.inspectorUrl());
  try {
    for (const method of ["Profiler.enable", "Profiler.start"]) await inspector?.send(method);
    await run(rig);
    const stopped = await inspector?.send<{ profile: object }>("Profiler.stop");
    if (stopped) writeFileSync(`${values.profile}/${name}.cpuprofile`, JSON.stringify(stopped.profile));
  } finally {
    inspector?.close();
    await rig.stop();
  }
}
if (isWanted("packages")) await addingPackages().then(editWithPackages);
if (isWanted("browser")) await (await import("./browser.ts")).browserCheck();
if (isWanted("memory")) await (await import("./memory.ts")).memory(false);
if (isWanted("package-memory")) await (await import("./memory.ts")).memory(true);
if (isWanted("ai-memory")) await (await import("./ai.ts")).aiMemory();
if (isWanted("startup")) await (await import("./startup.ts")).startup();
if (isWanted("fuel")) await (await import("./fuel.ts")).fuel();
if (isWanted("neighbours")) await (await import("./neighbours/run.ts")).neighbours();

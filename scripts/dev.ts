// Serves the builder, and builds and restarts it after each change. It takes the options of `npm start`.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { watch } from "chokidar";

const WATCHED = [
  "src",
  "examples",
  "kit",
  "patches",
  "scripts/build",
  "wrangler.toml",
  "package-lock.json",
  ".dev.vars",
];

/** Long enough for a formatter or a checkout to finish writing. */
const SETTLE_MS = 150;

const children = new Set<ChildProcess>();

function runNode(...args: string[]) {
  const child = spawn(process.execPath, args, { stdio: "inherit" });
  children.add(child);
  return { child, exitCode: once(child, "exit").then(([code]) => children.delete(child) && code) };
}

function startBuilder() {
  const { child, exitCode } = runNode("src/cli/main.ts", ...process.argv.slice(2));
  exitCode.then((code) => {
    if (child.killed) return;
    // As after --help.
    if (code === 0) process.exit(0);
    console.error("The builder has stopped. It starts again after the next change.");
  });
  return {
    async stop() {
      child.kill();
      await exitCode;
    },
  };
}

for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(0));
process.on("exit", () => {
  for (const child of children) child.kill();
});

const watcher = watch(WATCHED, { ignored: /src[\\/]generated/, ignoreInitial: true });
await once(watcher, "ready");

let builder: ReturnType<typeof startBuilder> | undefined;
while (true) {
  // It listens from before the build, which may miss what is saved meanwhile.
  const changed = once(watcher, "all");
  if ((await runNode("scripts/launch.mjs").exitCode) === 0) {
    await builder?.stop();
    builder = startBuilder();
  } else {
    console.error(`The build failed.${builder ? " The last good one is still served." : ""} Waiting for a change.`);
  }
  await changed;
  await sleep(SETTLE_MS);
}

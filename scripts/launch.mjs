// Runs a script once its needs are met: a recent Node, the installed packages and a fresh build.
// Usage: node scripts/launch.mjs [--no-build] [script [arguments...]]
// Plain JavaScript with no dependency, because it must start on an old Node in an empty clone.
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = join(dirname(fileURLToPath(import.meta.url)), "..");

function fail(message) {
  console.error(message);
  process.exit(1);
}

function step(command, args) {
  // npm is a .cmd file on Windows, which only a shell can start.
  const shell = command === "npm" && process.platform === "win32";
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2], shell });
  if (status !== 0) fail(`\`${command} ${args.join(" ")}\` failed${error ? `: ${error.message}` : "."}`);
}

function findNode() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major > 22 || (major === 22 && minor >= 19)) return process.execPath;

  const prefix = join(root, ".node");
  const node = process.platform === "win32" ? join(prefix, "node.exe") : join(prefix, "bin", "node");
  if (!existsSync(node)) {
    if (spawnSync("micromamba", ["--version"]).error) {
      fail(
        `Capsule Builder needs Node 22.19 or newer, and this is Node ${process.versions.node}.\n` +
          "Install a current Node from https://nodejs.org, or put micromamba on the PATH and run this again.",
      );
    }
    console.error(`Node ${process.versions.node} is too old. Installing Node 24 from conda-forge into .node/ ...`);
    step("micromamba", ["create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", "nodejs=24"]);
  }
  process.env.PATH = dirname(node) + delimiter + process.env.PATH;
  return node;
}

function installPackages() {
  const stamp = join(root, "node_modules", ".installed-lock");
  const lock = createHash("sha256")
    .update(readFileSync(join(root, "package-lock.json")))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === lock) return;
  console.error("Installing packages ...");
  // Install scripts would only compile just-bash's native addons, which a Worker cannot load.
  // The last two undo what an outer `npm install --global` or `npm pack --dry-run` passes down.
  const flags = ["--include=dev", "--ignore-scripts", "--global=false", "--dry-run=false"];
  step("npm", existsSync(stamp) ? ["install", "--no-save", ...flags] : ["ci", ...flags]);
  writeFileSync(stamp, lock);
}

const args = process.argv.slice(2);
const node = findNode();
installPackages();
if (args[0] === "--no-build") args.shift();
else step(node, ["scripts/build/main.ts"]);

if (args.length > 0) {
  const child = spawn(node, args, { cwd: root, stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
  // SIGKILL runs no handler here, but it closes this shell's input.
  const watchdog = spawn("/bin/sh", ["-c", `read _; kill ${child.pid}`], { stdio: ["pipe", "ignore", "ignore"] });
  // Windows has no such shell, and ends a process's children by itself.
  watchdog.on("error", () => {});
  child.on("exit", (code) => {
    watchdog.kill("SIGKILL");
    process.exit(code ?? 1);
  });
}

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { FILES } from "./files.ts";

interface Outcome {
  stdout: string;
  exitCode: number;
  /** The hash of each file, and "empty" for each folder with nothing in it. */
  files: Record<string, string>;
}

/** A file of lines/ holds one command to a line. A line that starts with "> " goes on with the one before it. */
export const commandsIn = (text: string): string[] =>
  text
    .trimEnd()
    .split(/\n(?!> )/)
    .map((command) => command.replaceAll("\n> ", "\n"));

const hashOf = (bytes: Uint8Array | string): string => createHash("sha256").update(bytes).digest("hex");

/** Whether this machine has that very tool, and not another by its name. */
function isInstalled(tool: string, version: RegExp): boolean {
  const { stdout, stderr } = spawnSync(tool, ["--version"], { encoding: "utf8" });
  return version.test(`${stdout}${stderr}`);
}

/** Nearly every line needs these. */
const hasGnu =
  isInstalled("bash", /GNU bash, version 5/) &&
  isInstalled("sed", /\(GNU sed\)/) &&
  isInstalled("sort", /\(GNU coreutils\)/);

const VERSIONS = {
  grep: /\(GNU grep\)/,
  egrep: /\(GNU grep\)/,
  fgrep: /\(GNU grep\)/,
  find: /\(GNU findutils\)/,
  xargs: /\(GNU findutils\)/,
  diff: /\(GNU diffutils\)/,
  cmp: /\(GNU diffutils\)/,
  awk: /GNU Awk 5/,
  jq: /jq-1\.6/,
  rg: /ripgrep 13/,
  tree: /tree v2/,
  xxd: /^xxd 20/,
  column: /util-linux/,
  rev: /util-linux/,
  strings: /GNU strings/,
};
const MISSING = Object.entries(VERSIONS).flatMap(([tool, version]) => (isInstalled(tool, version) ? [] : tool));

/** Whether this machine has each tool that a command names. */
export const isComparable = (command: string): boolean =>
  hasGnu && !command.split(/\W+/).some((word) => MISSING.includes(word));

function filesIn(folder: string): Outcome["files"] {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).flatMap((entry) => {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile()) return [[relative(folder, path), hashOf(readFileSync(path))]];
    return entry.isDirectory() && readdirSync(path).length === 0 ? [[relative(folder, path), "empty"]] : [];
  });
  return Object.fromEntries(entries);
}

/** Runs commands in this machine's bash, each on a fresh copy of `FILES`. */
export function realShell() {
  const root = mkdtempSync(join(tmpdir(), "real-shell-"));
  const cwd = join(root, "app");
  function fill(): void {
    rmSync(cwd, { recursive: true, force: true });
    for (const [path, content] of Object.entries(FILES)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), content, { mode: 0o644 });
    }
  }
  fill();
  const fresh = filesIn(cwd);
  return {
    run(command: string): Outcome {
      const env = { PATH: process.env.PATH, HOME: root, LC_ALL: "C.UTF-8", TZ: "UTC" };
      // Node gives a child sockets, where /dev/stdout cannot be opened. Through `cat` it has pipes.
      const script = 'set -o pipefail; bash -c "$0" 2>/dev/null | cat';
      const { stdout, status } = spawnSync("bash", ["-c", script, command], {
        cwd,
        env,
        stdio: ["ignore", "pipe", "ignore"],
      });
      const files = filesIn(cwd);
      if (JSON.stringify(files) !== JSON.stringify(fresh)) fill();
      return { stdout: stdout.toString(), exitCode: status ?? -1, files };
    },
    close: () => rmSync(root, { recursive: true, force: true }),
  };
}

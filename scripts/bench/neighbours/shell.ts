import { setTimeout as sleep } from "node:timers/promises";
import { csvOf, largeFiles } from "../../../test/support/shell/large-files.ts";
import type { Project, Rig } from "../rig.ts";
import { type Scenario, SHORT_WAIT_MS } from "./scenario.ts";

async function projectWith(rig: Rig, files: Parameters<Project["write"]>[0]): Promise<Project> {
  const project = await rig.projectOf({ "notes.txt": "Notes\n" });
  await project.write(files);
  return project;
}

function check(isRight: boolean, result: object): undefined {
  if (!isRight) throw new Error(JSON.stringify(result).slice(-300));
}

const diff: Scenario = {
  name: (scale) => `diff of a ${362 * scale} KB CSV with its CRLF copy`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale) {
    const csv = csvOf(362_000 * scale);
    const rows = csv.split("\n").length - 1;
    const project = await projectWith(rig, { "lf.csv": csv, "crlf.csv": csv.replaceAll("\n", "\r\n") });
    return async () => {
      const result = await project.exec("diff lf.csv crlf.csv");
      const lines = result.stdout.split("\n");
      return check(lines[0] === `1,${rows}c1,${rows}` && lines.length === 2 * rows + 3, result);
    };
  },
};

const head: Scenario = {
  name: (scale) => `head -3 of ${scale === 1 ? "a 7 MB file" : `${scale} files of 7 MB`}`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale) {
    const csv = csvOf(7_000_000);
    const project = await projectWith(rig, { "1.csv": csv });
    await project.run(`for i in $(seq 2 ${scale}); do cp 1.csv $i.csv; done`);
    return async () => {
      const result = await project.exec("head -q -3 *.csv");
      return check(result.stdout === `${csv.split("\n", 3).join("\n")}\n`.repeat(scale), result);
    };
  },
};

const COMMANDS = [
  "wc rows.csv short.txt line.txt noise.bin",
  "sed 's/Oslo/Bergen/' rows.csv > out",
  "awk -F, '!seen[$2]++' rows.csv | sort -t, -k4,4n | cut -d, -f3 | uniq -c | tail -1",
  "grep -c 'Oslo,[0-9]*9 .*Lisbon' line.txt rows.csv",
  "jq -c 'group_by(.city) | map(length)' rows.json",
  "base64 noise.bin | base64 -d | sha256sum",
  'text=$(cat rows.csv); [[ $text != *zzz* ]] && echo "$text" | wc -l; unset text',
  "cat rows.csv",
];

const tools: Scenario = {
  name: (scale) => `The shell's other text tools on files of ${0.95 * scale} MB`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale) {
    const project = await projectWith(rig, largeFiles(950_000 * scale));
    return async () => {
      for (const command of COMMANDS) {
        const result = await project.exec(command);
        check(result.exitCode === 0 && result.stderr === "", { command, stderr: result.stderr });
      }
      return undefined;
    };
  },
};

const abandoned: Scenario = {
  name: (scale) => `${scale} endless shell loops whose clients leave`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale) {
    const project = await projectWith(rig, { "rows.csv": csvOf(100_000) });
    const body = JSON.stringify({ command: "while true; do sort rows.csv > /tmp/alive; done" });
    const request = { method: "POST", headers: { "content-type": "application/json" }, body };
    async function leave(): Promise<void> {
      const response = await rig.owner.request(`${project.path}/exec`, {
        ...request,
        signal: AbortSignal.timeout(1000),
      });
      await response.text();
    }
    return async () => {
      await Promise.allSettled(Array.from({ length: scale }, leave));
      const left = performance.now();
      for (let isAlive = true; isAlive; ) {
        check(performance.now() - left < 30_000, { error: "The loops go on" });
        await project.run("rm -f /tmp/alive");
        await sleep(1000);
        isAlive = (await project.exec("test -e /tmp/alive")).exitCode === 0;
      }
      return `Stopped within ${Math.ceil((performance.now() - left) / 1000 - 1)} s`;
    };
  },
};

const braces: Scenario = {
  name: (scale) => `echo {1..${10_000 * scale}}, and echo {1..${100_000_000 * scale}}`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale) {
    const project = await projectWith(rig, {});
    return async () => {
      const all = await project.exec(`echo {1..${10_000 * scale}}`);
      check(all.stdout.split(" ").length === 10_000 * scale, all);
      const refused = await project.exec(`echo {1..${100_000_000 * scale}}`);
      check(refused.exitCode !== 0 && refused.stdout === "", refused);
      return refused.stderr.trim();
    };
  },
};

export const scenarios = [diff, head, tools, abandoned, braces];

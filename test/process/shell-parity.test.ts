import { readFileSync } from "node:fs";
import { afterAll, describe, expect, it } from "vitest";
import { warmBuilder } from "../support/agent.ts";
import { FILES } from "../support/shell/files.ts";
import { commandsIn, isComparable, realShell } from "../support/shell/real-shell.ts";

const commandsOf = (name: string) => commandsIn(readFileSync(`test/support/shell/${name}.txt`, "utf8"));

/** The files of lines/. `released` has forms that worked on just-bash's own tools, and so must keep working. */
const QUICK = ["sed", "grep", "released"];
const SLOW = ["find", "text", "files", "date", "mixed", "awk", "jq", "tree", "rg"];

const { owner } = await warmBuilder();
const files = Object.fromEntries(Object.entries(FILES).map(([path, content]) => [`fresh/${path}`, content]));
const project = await owner.createProject({ files });
const refill = () => project.run("cd /app; rm -rf work; cp -r fresh work");

async function filesLeft(): Promise<Record<string, string>> {
  const { files, emptyFolders } = await owner.json("GET", `${project.path}/files?full=true`);
  const entries = [...files.map(({ path, hash }) => [path, hash]), ...emptyFolders.map((path) => [path, "empty"])];
  return Object.fromEntries(
    entries.filter(([path]) => path.startsWith("work/")).map(([path, hash]) => [path.slice(5), hash]),
  );
}

await refill();
const fresh = await filesLeft();
const real = realShell();
afterAll(real.close);

async function simulated(command: string) {
  const result = await project.exec(`cd /app/work\n${command}`);
  const files = await filesLeft();
  const changed = Object.keys({ ...fresh, ...files }).filter((path) => files[path] !== fresh[path]);
  // Most lines that change anything edit one file, and putting that back costs far less than a new folder.
  if (changed.length === 1 && changed.every((path) => path in fresh && path in files))
    await project.run(`cd /app; rm 'work/${changed[0]}'; cp 'fresh/${changed[0]}' 'work/${changed[0]}'`);
  else if (changed.length > 0) await refill();
  return { ...result, files };
}

describe("the shell prints, exits and leaves files as the real tools do", () => {
  for (const group of [...QUICK, ...SLOW]) {
    it(group, { tags: SLOW.includes(group) ? ["slow"] : [] }, async ({ skip }) => {
      const commands = commandsOf(`lines/${group}`).filter(isComparable);
      skip(commands.length === 0, "This machine lacks the real tools.");
      for (const command of commands) {
        const before = real.run(command);
        const { stderr, ...outcome } = await simulated(command);
        // Midnight may have come between the two.
        const expected = outcome.stdout === before.stdout ? before : real.run(command);
        expect.soft(outcome, `${command}\n${stderr}`).toEqual(expected);
      }
    });
  }
});

it("refuses what it cannot do, with an exit code that is not 1, and changes nothing", async () => {
  for (const command of commandsOf("refused")) {
    const stderr = expect.stringContaining("is not supported in this shell");
    expect.soft(await simulated(command), command).toEqual({ stdout: "", stderr, exitCode: 2, files: fresh });
  }
});

it.each([
  "echo x > new/a",
  "echo x >> new/a",
  "echo x | tee new/a",
  "touch new/a",
  "cp abc.txt new/a",
  "mv abc.txt new/a",
])("makes the missing folder for `%s`, and says so", async (command) => {
  expect(await simulated(command)).toMatchObject({
    stderr: "bash: note: there was no folder /app/work/new, so it was made\n",
    exitCode: 0,
    files: { "new/a": expect.any(String) },
  });
});

it.each([
  ["node -e 1", "`tests`"],
  ["npx tsc --noEmit", "`build`"],
  ["python3 - <<'END'\nprint(1)\nEND", "sed"],
  ["timeout 5 curl localhost:3000", "`browse`"],
  ["perl -pi -e s/a/b/ abc.txt", "sed -i -E"],
])("says what to use in place of `%s`", async (command, advice) => {
  expect(await simulated(command)).toEqual({
    stdout: "",
    stderr: expect.stringContaining(advice),
    exitCode: 127,
    files: fresh,
  });
});

it("does not claim to have what it only gives advice for", async () => {
  expect(await simulated("command -v node || which python3")).toMatchObject({ stdout: "", exitCode: 1 });
});

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, expect, it } from "vitest";
import { runProgram } from "../support/program.ts";
import { MODEL_KEY, startScriptedModel, todoScript } from "../support/scripted-model.ts";

const root = mkdtempSync(join(tmpdir(), "capsule install é-"));
const model = await startScriptedModel(todoScript);
afterAll(async () => {
  await model.stop();
  rmSync(root, { recursive: true, force: true });
});

/** As from a person's own shell: without what `npm test` has set, apart from where packages come from. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(?:INIT_CWD|npm_(?!config_(?:registry|cache|userconfig)))/.test(name),
  ),
);
const run = (cwd: string, command: string, ...args: string[]) =>
  execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();

const SOURCES = {
  "npm pack": () => join(root, run(".", "npm", "pack", "--silent", "--pack-destination", root).split("\n").at(-1)),
  "a git URL"() {
    const repository = mkdtempSync(join(tmpdir(), "capsule-source-"));
    const files = run(".", "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
    for (const file of files.filter((file) => existsSync(file))) cpSync(file, join(repository, file));
    run(repository, "git", "init");
    run(repository, "git", "add", "--all");
    run(repository, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message", "All");
    made.push(repository);
    return `git+file://${repository}`;
  },
};
const made: string[] = [];
afterAll(() => {
  for (const folder of made) rmSync(folder, { recursive: true });
});

for (const [name, source] of Object.entries(SOURCES)) {
  // From git, npm first installs every package and builds.
  const tags = name === "a git URL" ? ["slow"] : [];
  it(`installed from ${name}, it starts, deploys an app, and keeps nothing in node_modules`, { tags }, async () => {
    const [prefix, home] = ["prefix", "home"].map((part) => join(root, name, part));
    mkdirSync(home, { recursive: true });
    run(home, "npm", "install", "--global", "--install-links", "--prefix", prefix, source());
    const command = join(prefix, "bin/capsule-builder");
    const installed = () => readdirSync(prefix, { recursive: true }).sort();
    const before = installed();

    const server = spawn(command, ["--port", "0", "--json"], {
      cwd: home,
      detached: true,
      env: { PATH: env.PATH, HOME: home, ...model.settings },
    });
    try {
      const [line] = await once(createInterface(server.stdout), "line");
      const { url, dataDir } = JSON.parse(line);
      expect(dataDir).toBe(join(home, ".local/share/capsule-builder"));
      expect(await (await fetch(url)).text()).toContain("<title>Capsule Builder</title>");
      const { code, stdout, output } = await runProgram([command, "new", "A todo app"], {
        HOME: home,
        OPENCODE_ZEN_KEY: MODEL_KEY,
      });
      expect([code, stdout], output).toEqual([0, `${url}/a/todos/\n`]);
      expect((await fetch(stdout)).status).toBe(200);
      expect((await runProgram([command, "doctor"], { HOME: home })).code).toBe(0);
    } finally {
      process.kill(-server.pid, "SIGKILL");
    }
    expect(installed()).toEqual(before);
  });
}

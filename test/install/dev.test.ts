import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { until } from "../support/agent.ts";
import { createClient } from "../support/client.ts";
import { OWNER_KEY } from "../support/owner-key.ts";

function copyOfCheckout() {
  const copy = mkdtempSync(join(tmpdir(), "capsule-dev-"));
  const listed = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const path of [...String(listed).split("\0").filter(existsSync), "dist", "src/generated"])
    cpSync(path, join(copy, path), { recursive: true });
  symlinkSync(resolve("node_modules"), join(copy, "node_modules"));
  return copy;
}

it("`npm run dev` serves each change, keeps its data, and outlasts a build error", { tags: ["slow"] }, async () => {
  const copy = copyOfCheckout();
  const dev = spawn(process.execPath, ["scripts/dev.ts", "--port", "0"], {
    cwd: copy,
    env: { PATH: process.env.PATH, HOME: process.env.HOME, OWNER_KEY },
  });
  const exited = once(dev, "exit");
  onTestFinished(async () => {
    dev.kill();
    await exited;
    rmSync(copy, { recursive: true, maxRetries: 5 });
  });
  let output = "";
  for (const stream of [dev.stdout, dev.stderr]) stream.on("data", (chunk) => (output += chunk));
  async function after(change: () => void, printed: RegExp) {
    output = "";
    change();
    await until(() => expect(output).toMatch(printed));
    return printed.exec(output)[0];
  }
  const ORIGIN = /http:\S+(?=\/#key=)/;
  const textAt = async (url: string) => (await fetch(url)).text();

  const first = await after(() => {}, ORIGIN);
  const { id } = await createClient(first).createProject({ files: { "notes.txt": "kept" } });

  const [page, script] = ["src/ui/index.html", "src/ui/main.tsx"].map((path) => join(copy, path));
  const working = readFileSync(script);
  await after(() => appendFileSync(script, "const = ;"), /main\.tsx[\s\S]*The build failed/);
  const [bundle] = /\/ui\/main-\w+\.js/.exec(await textAt(first));
  expect((await fetch(first + bundle)).status).toBe(200);

  appendFileSync(page, "<!-- edited -->");
  const second = await after(() => writeFileSync(script, working), ORIGIN);
  expect(await textAt(second)).toContain("<!-- edited -->");
  expect(await createClient(second).project(id).read("notes.txt")).toBe("kept");

  dev.kill();
  await until(() => expect(fetch(second)).rejects.toThrow());
});

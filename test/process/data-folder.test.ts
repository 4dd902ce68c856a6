import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { until } from "../support/agent.ts";
import { startProduct } from "../support/product.ts";
import { runProgram } from "../support/program.ts";

const MAIN = "src/cli/main.ts";

function newFolder(): string {
  const dir = mkdtempSync(join(tmpdir(), "capsule-builder-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

it("refuses a second builder on a data folder, and leaves no lock after a crash", async () => {
  const product = await startProduct();
  onTestFinished(product.stop);
  const project = await product.owner.createProject();
  const second = () => runProgram([process.execPath, MAIN, "--port", "0", "--data", product.dataDir]);
  const refusal = `Another builder is already using the data folder ${product.dataDir}, at ${product.origin}`;

  expect(await second()).toMatchObject({ code: 1, output: expect.stringContaining(refusal) });
  await product.crashAndRestart();
  expect(await product.owner.json("GET", "/v1/projects")).toMatchObject({ projects: [{ id: project.id }] });
  expect(await second()).toMatchObject({ code: 1, output: expect.stringContaining(refusal) });
});

it.each([
  ["its parent", [MAIN]],
  ["the launcher", ["scripts/launch.mjs", "--no-build", MAIN]],
])("ends workerd when %s alone is killed", { tags: ["slow"] }, async (_, args) => {
  const dir = newFolder();
  const child = spawn(process.execPath, [...args, "--port", "0", "--data", dir, "--json"], { detached: true });
  onTestFinished(() => runProgram(["kill", "-9", "--", `-${child.pid}`]).then(() => {}));
  const { url } = JSON.parse(String((await once(child.stdout, "data"))[0]));
  expect((await fetch(`${url}/health`)).ok).toBe(true);

  child.kill("SIGKILL");
  await until(() => expect(fetch(`${url}/health`)).rejects.toThrow());
});

// A limit on the size of files stands in for a full disk.
it.runIf(existsSync("/usr/bin/prlimit"))(
  "names the disk, and not the bindings, when nothing can be written",
  async () => {
    const dir = newFolder();
    const workerd = createRequire(import.meta.url)("workerd").default;
    const script = `#!/bin/sh\ntrap "" XFSZ\necho $$ > ${dir}/pid\nexec ${workerd} "$@"\n`;
    writeFileSync(join(dir, "workerd"), script, { mode: 0o700 });
    const product = await startProduct({ MINIFLARE_WORKERD_PATH: join(dir, "workerd") });
    onTestFinished(product.stop);
    execFileSync("prlimit", ["--pid", readFileSync(join(dir, "pid"), "utf8").trim(), "--fsize=1"]);

    await expect(product.owner.createProject()).rejects.toThrow("Its disk may be full");
    const doctor = [process.execPath, MAIN, "doctor", "--url", product.link, "--data", product.dataDir];
    const { output } = await runProgram(doctor);
    expect(output).toMatch(/FAIL +objects .*disk may be full.*\n +Fix: Free some space/);
    expect(output).not.toMatch(/bindings|node_modules|internal error/);

    const limited = await runProgram(["prlimit", "--fsize=1", ...doctor]);
    expect(limited.output).toContain(`The disk that holds ${product.dataDir} is full`);
  },
);

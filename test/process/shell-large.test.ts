import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { startProduct } from "../support/product.ts";
import { largeFiles } from "../support/shell/large-files.ts";
import { commandsIn, isComparable } from "../support/shell/real-shell.ts";

const NAMES = "rows=rows.csv short=short.txt line=line.txt noise=noise.bin json=rows.json\n";

it("takes every tool through files of the largest size, in a capped heap", {
  tags: ["slow"],
  timeout: 900_000,
}, async () => {
  const product = await startProduct({ MINIFLARE_WORKERD_V8_FLAGS: "--max-old-space-size=80" });
  const cwd = mkdtempSync(join(tmpdir(), "large-files-"));
  onTestFinished(() => product.stop().finally(() => rmSync(cwd, { recursive: true })));
  const files = largeFiles(9_500_000);
  const project = await product.owner.createProject({ files: { empty: "" } });
  await project.write(files);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);

  const env = { PATH: process.env.PATH, LC_ALL: "C.UTF-8" };
  for (const command of commandsIn(readFileSync("test/support/shell/large.txt", "utf8"))) {
    const { stdout, stderr } = await project.exec(NAMES + command);
    expect.soft(stderr, command).toBe("");
    if (!isComparable(command)) continue;
    const real = spawnSync("bash", ["-c", NAMES + command], { cwd, env, encoding: "utf8", maxBuffer: 20_000_000 });
    expect.soft(stdout === real.stdout, `${command}\n${stdout.slice(-500)}`).toBe(true);
  }
});

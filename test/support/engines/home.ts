import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Browsers keep caches and crash reports outside their profile, so each gets a home that goes when it does. */
export function makeHome() {
  const path = mkdtempSync(join(tmpdir(), "capsule-engine-"));
  function remove() {
    process.off("exit", remove);
    rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  }
  process.on("exit", remove);
  return { env: { PATH: process.env.PATH ?? "", LANG: "C.UTF-8", HOME: path, TMPDIR: path }, remove };
}

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { afterAll, expect, it } from "vitest";
import { checkUnpackedSize } from "../../src/workspace/git/unpacking.ts";

const cwd = mkdtempSync(join(tmpdir(), "unpacking-"));
afterAll(() => rmSync(cwd, { recursive: true }));
const git = (args, input = "") => execFileSync("git", args, { cwd, input });
git(["init", "--quiet"]);

const shared = randomBytes(50_000).toString("hex");
const contents = ["", ...["a", "b", "c", "d"].map((end) => shared + end)];
const hashes = contents.map((content) => git(["hash-object", "-w", "--stdin"], content)).join("");
const total = contents.join("").length;
const packWith = (...flags) => git(["pack-objects", "--stdout", "--quiet", ...flags], hashes);

it("counts the objects of real git's pack to the byte", () => {
  const pack = packWith("--window=0");
  checkUnpackedSize(pack, total);
  expect(() => checkUnpackedSize(pack, total - 1)).toThrow("unpacks to at most");
});

it.each(["--delta-base-offset", "--no-delta-base-offset"])("counts what deltas grow to, with %s", (flag) => {
  const pack = packWith(flag);
  expect(pack.length).toBeLessThan(shared.length);
  checkUnpackedSize(pack, total + 1000);
  expect(() => checkUnpackedSize(pack, total)).toThrow("unpacks to at most");
});

it("refuses an object that is larger than the pack says, and leaves other damage to git", () => {
  const pack = packWith();
  const blobOfOneByte = Buffer.of(0x31);
  const lying = Buffer.concat([pack.subarray(0, 12), blobOfOneByte, deflateSync(shared), pack.subarray(-20)]);
  expect(() => checkUnpackedSize(lying)).toThrow("larger than the pack says");
  expect(() => checkUnpackedSize(pack.subarray(0, 1000))).not.toThrow();
});

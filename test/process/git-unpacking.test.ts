import { execFileSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { afterAll, expect, it } from "vitest";
import { rangedOf } from "../../src/storage/ranges.ts";
import { applyDelta, deltaOf } from "../../src/workspace/git/objects/delta.ts";
import { indexPack } from "../../src/workspace/git/objects/indexing.ts";

const cwd = mkdtempSync(join(tmpdir(), "unpacking-"));
afterAll(() => rmSync(cwd, { recursive: true }));
const git = (args, input = "") => execFileSync("git", args, { cwd, input, maxBuffer: 10_000_000 });
git(["init", "--quiet"]);

const shared = randomBytes(150_000).toString("hex");
const contents = ["", "small", ...["a", "b", "c", "d"].map((end) => shared + end)];
const hashes = contents.map((content) => git(["hash-object", "-w", "--stdin"], content)).join("");
const total = contents.join("").length;
const packWith = (...flags) => git(["pack-objects", "--stdout", "--quiet", ...flags], hashes);
const index = (pack, limit?) => indexPack(rangedOf(pack), limit);
const sealed = (...parts) => Buffer.concat([...parts, createHash("sha1").update(Buffer.concat(parts)).digest()]);

it("counts the objects of real git's pack to the byte", async () => {
  const pack = packWith("--window=0");
  await index(pack, total);
  await expect(index(pack, total - 1)).rejects.toThrow("unpacks to at most");
});

it.each(["--delta-base-offset", "--no-delta-base-offset"])("counts what deltas grow to, with %s", async (flag) => {
  const pack = packWith(flag);
  expect(pack.length).toBeLessThan(shared.length);
  await index(pack, total + 1000);
  await expect(index(pack, total)).rejects.toThrow("unpacks to at most");
});

it.each(["--window=0", "--delta-base-offset", "--no-delta-base-offset"])(
  "makes git's own index, with %s",
  async (flag) => {
    const pack = packWith(flag);
    git(["index-pack", "--stdin", "-o", `${flag.slice(2)}.idx`, `${flag.slice(2)}.pack`], pack);
    expect(Buffer.from((await index(pack)).index)).toEqual(readFileSync(join(cwd, `${flag.slice(2)}.idx`)));
  },
);

it("names what is wrong with a damaged pack", async () => {
  const pack = packWith();
  const holdingOne = Buffer.from("PACK\0\0\0\x02\0\0\0\x01");
  const blobOfOneByte = Buffer.of(0x31);
  for (const [damaged, message] of [
    [sealed(holdingOne, blobOfOneByte, deflateSync(shared)), "larger than it says"],
    [sealed(holdingOne, blobOfOneByte, deflateSync("")), "smaller than it says"],
    [sealed(holdingOne, Buffer.of(0x72), randomBytes(20), deflateSync("\0\0")), "lacks an object"],
    [sealed(pack.subarray(0, -20), Buffer.of(0)), "more than it says"],
    [pack.subarray(0, 1000), "checksum"],
    [Buffer.from("<html>".repeat(10)), "no git pack"],
  ])
    await expect(index(damaged)).rejects.toThrow(message);
});

it("makes a delta of about the size of scattered edits, and none of unlike contents", async () => {
  const base = Buffer.from(shared);
  const target = Buffer.from(
    `new${shared.slice(200_000)}${shared.slice(0, 100_001)}edit${shared.slice(100_050, 190_000)}!`,
  );
  const delta = await deltaOf(base, target);
  expect(delta.length).toBeLessThan(300);
  expect(target.equals(applyDelta(base, delta))).toBe(true);
  for (const other of [randomBytes(1000), Buffer.alloc(0)]) expect(await deltaOf(base, other)).toBeUndefined();
});

import { cpSync, globSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { connect } from "../../../scripts/bench/socket.ts";
import { startBuilder, until } from "../../support/agent.ts";
import { capsuleFiles } from "../../support/capsules.ts";
import { applyWrite, deployLedger, type Tags, tagsOf } from "../../support/ledger.ts";
import { seed, sized } from "./size.ts";

const KILLS = sized(1, 12);
const ROWS = 4000;
const { product, owner } = await startBuilder();
const app = await deployLedger(owner, fetch);

/** What the live app has stored. It reads a copy, since workerd locks its files. */
function query(sql: string) {
  const files = globSync(join(product.dataDir, "**/*AppHost/*.sqlite"));
  const copy = mkdtempSync(join(tmpdir(), "capsule-builder-"));
  try {
    cpSync(dirname(files[0]), copy, { recursive: true });
    for (const file of files) {
      using database = new DatabaseSync(join(copy, basename(file)));
      const has = (sql: string) => database.prepare(sql).get();
      if (has("SELECT 1 FROM sqlite_master WHERE name = 'backups'") && has("SELECT 1 FROM backups")) return has(sql);
    }
    throw new Error("No app has a backup");
  } finally {
    rmSync(copy, { recursive: true });
  }
}

/**
 * Kills the builder once a seeded number of writes have been answered during `work`. The long form also goes past its
 * end. Gives those writes, and the answer to `sql` while it is down.
 */
async function killDuring(work: Promise<unknown>, tags: Tags, round: number, sql: string) {
  const counts = await fc.sample(fc.noBias(fc.integer({ min: 3, max: sized(5, 40) })), { seed, numRuns: KILLS });
  const ended = work.catch(() => {});
  const writes = [];
  while (writes.length < counts[round]) writes.push(await app.write(tags));
  let found: object;
  await product.crashAndRestart({}, async () => {
    await ended;
    found = query(sql);
  });
  return { writes, found };
}

const newestBackup = async () => (await app.call("GET", "/backups")).backups[0].id;
const ASIDE = "SELECT space FROM app_asides";
const rounds = Array.from({ length: KILLS }, (_, round) => round);

/** Whether it has switched or not, the rows are all of one side, and each write is on one side. */
async function expectWhole(old: Tags, next: Tags, writes, backupBefore: number): Promise<void> {
  const backup = await newestBackup();
  const [before, after] = [new Map(old), new Map(next)];
  const kept = await app.stored(backup === backupBefore ? undefined : backup);
  const count = backup === backupBefore ? writes.length : writes.findLastIndex(({ id }) => kept.has(id)) + 1;
  for (const [index, write] of writes.entries()) applyWrite(index < count ? before : after, write);
  expect(kept).toEqual(before);
  if (backup !== backupBefore) expect(await app.stored()).toEqual(after);
  await app.expectIndexed(backup === backupBefore ? before : after);
}

const [old, large] = [tagsOf("old", 200), tagsOf("large", ROWS)];

it.each(rounds)("leaves one side of an import whole, and collects the rest (%i)", async (round) => {
  await app.put(old);
  const backup = await newestBackup();
  const { writes, found } = await killDuring(app.put(large), old, round, ASIDE);
  await expectWhole(old, large, writes, backup);
  if (found) await until(() => expect(query(`SELECT 1 FROM app_rows WHERE space = '${found.space}'`)).toBeUndefined());
});

it.each(rounds)("leaves one side of a restore whole, and goes on from there (%i)", async (round) => {
  await app.put(large);
  const { backup } = await app.put(old);
  const restore = () => app.call("POST", `/backups/${backup}/restore`);
  const { writes, found } = await killDuring(restore(), old, round, ASIDE);
  await expectWhole(old, large, writes, backup);
  await restore();
  expect(await app.stored()).toEqual(large);
  await app.expectIndexed(large);
  const live = "SELECT json ->> '$' AS space FROM named_values WHERE name = 'space'";
  if (found) await until(() => expect(query(live)).toEqual(found));
});

it.each(rounds)("keeps a half-built index current, and finishes it at the next try (%i)", async (round) => {
  if (round > 0) await app.rollBack(1);
  const tags = await app.stored();
  const halfBuilt = "SELECT num FROM app_indexes WHERE built_to NOT NULL";
  const { writes, found } = await killDuring(app.rollBack(2), tags, round, halfBuilt);
  for (let n = 0; n < 10; n++) writes.push(await app.write(tags));
  for (const write of writes) applyWrite(tags, write);
  expect([0, 3]).toContain(await app.expectIndexed(tags));
  await app.rollBack(2);
  expect(await app.expectIndexed(tags)).toBe(3);
  const whole = `SELECT num FROM app_indexes WHERE num = ${found?.num} AND space != '' AND built_to IS NULL`;
  if (found) await until(() => expect(query(whole)).toEqual(found));
});

it.each(rounds)("keeps a half-made backup current, and finishes it at the next try (%i)", async (round) => {
  await app.rollBack(1);
  const tags = await app.stored();
  const { writes } = await killDuring(app.rollBack(3), tags, round, ASIDE);
  for (let n = 0; n < 10; n++) writes.push(await app.write(tags));
  for (const write of writes) applyWrite(tags, write);
  const { backup } = await app.rollBack(3);
  expect(await app.stored(backup)).toEqual(tags);
});

it("gives an account the rest of a guest's rows after a kill", async () => {
  const files = capsuleFiles(`schema: { t: table({ owner: userId() }).index("by_owner", ["owner"]) },
    queries: { mine: query((ctx) => ctx.db.t.withIndex("by_owner", (q) => q.eq("owner", ctx.auth.userId)).count()) },
    mutations: { add: mutation(async (ctx) => { for (let n = 0; n < 1000; n++) await ctx.db.t.insert({ owner: ctx.auth.userId }); }) }`);
  const project = await owner.createProject({ files });
  await project.run("build");
  const url = product.origin + (await project.detail()).previewUrl;
  async function post(route: string, body: object, headers = {}) {
    const init = { method: "POST", body: JSON.stringify(body), headers };
    return (await (await fetch(`${url}__lakebed/auth/${route}`, init)).json()).token;
  }
  const countOf = async (client) => (await client.must({ op: "query.subscribe", name: "mine", args: [] })).data;
  const token = await post("session", {});
  const guest = await connect(url, token);
  for (let n = 0; n < 3; n++) await guest.must({ op: "mutation.run", name: "add", args: [] });

  const signingIn = post("test-user", { name: "Ada", upgrade: true }, { "x-lakebed-token": token }).catch(() => {});
  while ((await countOf(guest)) === 3000);
  await product.crashAndRestart({}, () => signingIn);
  const ada = await connect(url, await post("test-user", { name: "Ada" }));
  await until(async () => expect(await countOf(ada)).toBe(3000));
  ada.close();
});

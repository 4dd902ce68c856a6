import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { globSync, mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { SignJWT } from "jose";
import { expect, it, onTestFinished } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { cookiesOf } from "../support/cookies.ts";
import { startProduct } from "../support/product.ts";

const STORE = "test/stores/0.1.0";

/** Adds an upload, and rows of dropped tables in the backup and the app, as 0.1.0 stored them. Gives the app's signing secret. */
function addToLiveApp(dataDir: string): string {
  for (const path of globSync(join(dataDir, "**/*AppHost/*.sqlite"))) {
    using database = new DatabaseSync(path);
    const has = (query: string) => database.prepare(query).get();
    if (!has("SELECT 1 FROM sqlite_master WHERE name = 'backups'") || !has("SELECT 1 FROM backups")) continue;
    const blob = hash("sha256", "old");
    database.exec(`
      INSERT INTO blob_chunks VALUES ('${blob}', 0, CAST('old' AS BLOB));
      INSERT INTO holds VALUES ('upload:public/0a', '${blob}');
      INSERT INTO uploads VALUES ('public/0a', '${blob}', 3, 'text/plain');
      INSERT INTO app_rows (space, tbl, id, json) VALUES ('backup:1', 'gone', 'x', '{"id":"x"}');
      UPDATE backups SET rows = rows + 1;
      WITH RECURSIVE each (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM each LIMIT 4500)
      INSERT INTO app_rows (space, tbl, id, json) SELECT 'app', 'many', n, json_object('id', n || '') FROM each;
    `);
    return JSON.parse(has("SELECT json FROM named_values WHERE name = 'keys'").json).secret;
  }
  throw new Error("The store has no app with a backup");
}

it("opens the backups and uploads of 0.1.0, and only the owner deletes those uploads", async () => {
  const made = JSON.parse(readFileSync(join(STORE, "made.json"), "utf8"));
  const dataDir = mkdtempSync(join(tmpdir(), "capsule-builder-"));
  execFileSync("tar", ["xzf", join(STORE, "store.tgz"), "-C", dataDir]);
  const secret = addToLiveApp(dataDir);
  const { origin, owner, stop } = await startProduct({}, undefined, dataDir);
  onTestFinished(stop);
  const call = (method, route, body?) => owner.json(method, `/v1/projects/${made.projectId}/live${route}`, body);
  const file = `${origin}${made.livePath}storage/public/0a`;

  expect((await call("GET", "/backups")).backups).toMatchObject([
    { rows: 2, hiddenRows: 1, uploads: 0, release: null },
  ]);
  expect(await call("POST", "/backups/1/restore")).toEqual({ rows: 2, backup: 2 });
  expect((await call("GET", "/backups")).backups[0]).toMatchObject({
    rows: 4500 + made.live.notes.length,
    hiddenRows: 4500,
  });
  expect(await (await fetch(file)).text()).toBe("old");

  const visitor = await new SignJWT({ v: 1, kind: "account", sub: "google:usr_other", name: "Other" })
    .setProtectedHeader({ alg: "HS256" })
    .sign(Buffer.from(secret, "hex"));
  const cookie = cookiesOf(await fetch((await call("POST", "/owner-link")).url, { redirect: "manual" }));
  const remove = async (headers) => (await fetch(file, { method: "DELETE", headers })).status;
  expect([await remove({ "x-lakebed-token": visitor }), await remove({ cookie })]).toEqual([403, 204]);
  await call("POST", "/backups/2/restore");
  expect(await (await fetch(file)).text()).toBe("old");
});

it("keeps backups to five times the app's limit", async () => {
  const { owner, stop } = await startProduct({ APP_MAX_DATA_MB: "1" });
  onTestFinished(stop);
  const project = await owner.createProject({ files: capsuleFiles("schema: { t: table({ a: string() }) }") });
  await project.run("deploy");
  const file = { format: 1, tables: { t: Array(12).fill({ a: "x".repeat(60_000) }) } };
  const put = () => owner.json("PUT", `${project.path}/live/data?ask=true`, file);
  for (let n = 0; n < 7; n++) await put();
  await expect(put()).rejects.toThrow(/^409.*delete-backup:2/);
});

it("reads an export that is larger than its memory", () => {
  const script = `
    import { itemsIn } from "./src/host/export-parser.ts";
    const row = JSON.stringify({ a: "x".repeat(60_000) });
    const pieces = ['{"format":1,"tables":{"t":[', ...Array(1500).fill(row + ","), "{}]}}"];
    let rows = 0;
    for await (const items of itemsIn(ReadableStream.from(pieces.values().map((text) => Buffer.from(text))))) rows += items.length;
    console.log(rows);`;
  const printed = execFileSync(process.execPath, ["--max-old-space-size=48", "--input-type=module", "-e", script]);
  expect(printed.toString()).toBe("1501\n");
});

import { expect, it } from "vitest";
import { BLANK_CLIENT } from "../support/capsules.ts";
import { owner } from "../support/worker.ts";

const SERVER = `import { capsule, query } from "capsule/server";
export default capsule({
  uploads: { canUpload: (_ctx, file) => file.type === "image/png", canRead: (ctx, file) => file.ownerId === ctx.auth.userId },
  queries: { file: query((ctx, key: string) => ctx.uploads.get(key)) },
});`;

const TEST = `import { createTestApp, expect, it } from "capsule/testing";
import type server from "../server/index";
const app = createTestApp<typeof server>();
it("uploads", async () => {
  const guest = app.guest();
  await expect(app.upload(guest, { type: "text/plain" })).rejects.toThrow("does not let you upload");
  const key = await app.upload(guest, { size: 7 });
  expect(await guest.query("file", key)).toEqual({ key, type: "image/png", size: 7, isPublic: false, ownerId: guest.userId });
  expect([await app.canRead(guest, key), await app.canRead(app.user("Bob"), key)]).toEqual([true, false]);
  const ann = await app.upgrade(guest, "Ann");
  expect((await ann.query("file", key))?.ownerId).toBe(ann.userId);
});`;

it("lets a test call a migration", async () => {
  const files = {
    "server/index.ts": `import { capsule, migration, number, table } from "capsule/server";
export const migrations = { inCents: migration("sales", (old) => ({ cents: old.euros * 100 })) };
export default capsule({ schema: { sales: table({ cents: number() }) }, migrations });`,
    "client/index.tsx": BLANK_CLIENT,
    "tests/a.test.ts": `import { expect, it } from "capsule/testing";
import { migrations } from "../server/index";
it("converts", () => expect(migrations.inCents.change({ euros: 2 })).toEqual({ cents: 200 }));`,
  };
  expect(await (await owner.createProject({ files })).run("lint && tests")).toContain("1 passed, 0 failed");
});

it("lets a test upload a file under the app's rule, and a guest none without one", async () => {
  const files = { "server/index.ts": SERVER, "client/index.tsx": BLANK_CLIENT, "tests/a.test.ts": TEST };
  const project = await owner.createProject({ files });
  expect(await project.run("lint && tests")).toContain("1 passed, 0 failed");
  await project.write({ "server/index.ts": SERVER.replace(/uploads: .*/, "") });
  expect((await project.exec("tests")).stdout).toContain("A guest cannot upload unless");
});

import { beforeAll, expect, it } from "vitest";
import { BLANK_CLIENT, capsuleFiles } from "../support/capsules.ts";
import { connect, liveOf, previewOf, tokenFor } from "../support/socket.ts";
import { asOwner } from "../support/uploads.ts";
import { anonymous } from "../support/worker.ts";

const MIB = 1024 * 1024;

const filesWith = (rules: string) => ({
  "server/index.ts": `import { capsule, mutation, query, string, table } from "capsule/server";
    export default capsule({
      schema: { shares: table({ key: string() }).index("by_key", ["key"]) },
      queries: { file: query((ctx, key: string) => ctx.uploads.get(key)) },
      mutations: {
        share: mutation(async (ctx, key: string) => {
          if ((await ctx.uploads.get(key))?.ownerId !== ctx.auth.userId) throw new Error("Not your file");
          await ctx.db.shares.insert({ key });
        }),
      },
      uploads: { ${rules} },
    });`,
  "client/index.tsx": BLANK_CLIENT,
});

const PICTURES = `canUpload(ctx, { type, size, isPublic }) {
  if (isPublic && ctx.auth.isGuest) throw new Error("Sign in to publish a picture");
  return type === "image/png" && size <= ${4 * MIB};
},`;
const SHARED = `canRead: async (ctx, { key, ownerId }) =>
  ownerId === ctx.auth.userId || ctx.db.shares.withIndex("by_key", (q) => q.eq("key", key)).first(),
canDelete: async (ctx, { key, ownerId }) =>
  ownerId === ctx.auth.userId && !(await ctx.db.shares.withIndex("by_key", (q) => q.eq("key", key)).first()),`;

let live: Awaited<ReturnType<typeof liveOf>>;
beforeAll(async () => {
  live = await liveOf(filesWith(PICTURES));
});

const guestOf = async (url: string, name?: string) => ({ "x-lakebed-token": await tokenFor(url, name) });

async function send(headers: object, size: number, { url = live.url, type = "image/png", query = "" } = {}) {
  const response = await anonymous(`${url}storage${query}`, {
    method: "POST",
    headers: { ...headers, "content-type": type },
    body: new Uint8Array(size),
  });
  const { error, ...file } = await response.json();
  return { status: response.status, message: error?.message, ...file };
}

async function statusOf(file: { url: string }, headers = {}, method = "GET") {
  const response = await anonymous(file.url, { method, headers });
  await response.arrayBuffer();
  return response.status;
}

it("lets a guest upload what the rule allows, and keeps it from other guests", async () => {
  const [guest, other] = [await guestOf(live.url), await guestOf(live.url)];
  const file = await send(guest, 4 * MIB);
  expect(file).toMatchObject({ status: 200, size: 4 * MIB });
  expect((await send(guest, 4 * MIB + 1)).status).toBe(403);
  expect((await send(guest, 1, { type: "text/plain" })).status).toBe(403);
  expect(await send(guest, 1, { query: "?public=true" })).toMatchObject({ message: "Sign in to publish a picture" });
  expect((await send({}, 1)).status).toBe(401);
  expect((await send(await asOwner(live.project), 1, { type: "text/plain" })).status).toBe(403);

  expect([await statusOf(file, guest), await statusOf(file, other), await statusOf(file)]).toEqual([200, 401, 401]);
  expect([await statusOf(file, other, "DELETE"), await statusOf(file, guest, "DELETE")]).toEqual([403, 204]);
  expect(await statusOf(file, guest)).toBe(404);
});

it("refuses an upload before its body has come", async () => {
  const headers = { ...(await guestOf(live.url)), "content-type": "text/plain" };
  for (const [{ readable, writable }, status] of [
    [new FixedLengthStream(MIB), 403],
    [new TransformStream(), 400],
  ] as const) {
    const response = await anonymous(`${live.url}storage`, { method: "POST", headers, body: readable });
    expect([response.status, await response.json()]).toMatchObject([status, { error: {} }]);
    await writable.abort();
  }
});

it("holds one guest to a share of the app's room, also in a race, and all guests to theirs", async () => {
  const guest = await guestOf(live.url);
  const raced = await Promise.all([4, 4, 4].map((size) => send(guest, size * MIB)));
  expect(raced.map(({ status }) => status).sort()).toEqual([200, 200, 413]);
  expect((await send(guest, 2 * MIB + 1)).message).toContain("A guest's uploads hold at most 10 MiB");
  expect((await send(guest, 2 * MIB)).status).toBe(200);

  const hoarder = await guestOf(live.url);
  for (let n = 0; n < 100; n++) expect((await send(hoarder, 0)).status).toBe(200);
  expect((await send(hoarder, 0)).message).toContain("in 100 files");

  for (let n = 0; n < 17; n++) expect((await send(await guestOf(live.url), 4 * MIB)).status).toBe(200);
  expect((await send(await guestOf(live.url), 2 * MIB)).status).toBe(200);
  expect((await send(await guestOf(live.url), 1)).message).toContain("All guests' uploads hold at most 80 MiB");
  expect((await send(await asOwner(live.project), MIB)).status).toBe(200);
});

it("tells handlers of an upload, follows its owner through a sign-in, and asks the rules who reads and deletes", async () => {
  const { url, project, socket: stranger } = await previewOf(filesWith(PICTURES + SHARED));
  expect(await project.run("lint")).toBe("No problems found.\n");
  const [guest, bob] = [await guestOf(url), await guestOf(url, "Bob")];
  const [file, spare] = [await send(guest, 3, { url }), await send(guest, 4, { url })];
  const described = { key: file.key, type: "image/png", size: 3, isPublic: false };
  expect(await stranger.query("file", "private/00")).toBeNull();
  expect(await stranger.query("file", file.key)).toEqual({ ...described, ownerId: expect.stringMatching(/^guest:/) });
  await expect(stranger.mutation("share", file.key)).rejects.toThrow("Not your file");
  await expect(stranger.mutation("share", 7)).rejects.toThrow("the key that storage.upload gave");

  const body = JSON.stringify({ name: "Carol", upgrade: true });
  await (await anonymous(`${url}__lakebed/auth/test-user`, { method: "POST", headers: guest, body })).text();
  await expect.poll(() => stranger.latest("file").ownerId).toBe("google:usr_carol");
  const carol = await guestOf(url, "Carol");
  expect([await statusOf(file, carol), await statusOf(file, guest), await statusOf(file, bob)]).toEqual([
    200, 403, 403,
  ]);
  await (await connect(url, carol["x-lakebed-token"])).mutation("share", file.key);
  expect([await statusOf(file, bob), await statusOf(spare, bob)]).toEqual([200, 403]);

  expect([await statusOf(file, carol, "DELETE"), await statusOf(spare, carol, "DELETE")]).toEqual([403, 204]);
  expect(await statusOf(file, await guestOf(url, "Owner"), "DELETE")).toBe(204);
  await expect.poll(() => stranger.latest("file")).toBeNull();
});

it("keeps guests out of an app that has no rule for uploading, and out of any lakebed/* app", async () => {
  for (const files of [filesWith(SHARED), capsuleFiles("...({ uploads: { canUpload: () => true } } as object)")]) {
    expect(await live.redeploy(files, { force: true })).toMatchObject({ ok: true });
    expect((await send(await guestOf(live.url), 1)).status).toBe(401);
  }
});

it("keeps a guest from storing more than their share in a file's type", async () => {
  const { url } = await previewOf(filesWith("canUpload: () => true"));
  const sendAs = async (length: number) => send(await guestOf(url), 1, { url, type: "image/".padEnd(length, "x") });
  expect((await sendAs(255)).status).toBe(200);
  expect(await sendAs(256)).toMatchObject({ status: 400, message: expect.stringContaining("255 characters") });
});

import { beforeAll, expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { previewOf, tokenFor } from "../support/socket.ts";
import { upload } from "../support/uploads.ts";
import { anonymous } from "../support/worker.ts";

let url: string;
beforeAll(async () => {
  ({ url } = await previewOf(capsuleFiles("")));
});

const as = async (name?: string) => ({ "x-lakebed-token": await tokenFor(url, name) });

/** The status of the delete, and of a read after it. */
const remove = async (file: { url: string }, headers: Record<string, string>) => [
  (await anonymous(file.url, { method: "DELETE", headers })).status,
  (await anonymous(file.url)).status,
];

it("lets an upload's uploader and the app's owner delete it, and nobody else", async () => {
  const alice = await as("Alice");
  const [first, second] = [await upload(url, alice, "same"), await upload(url, alice, "same")];
  expect(await remove(first, await as("Bob"))).toEqual([403, 200]);
  expect(await remove(first, await as())).toEqual([403, 200]);
  expect(await remove(first, await as("Alice"))).toEqual([204, 404]);
  expect(await remove(first, alice)).toEqual([204, 404]);
  expect(await (await anonymous(second.url)).text()).toBe("same");
  expect(await remove(second, await as("Owner"))).toEqual([204, 404]);
});

it("gives a guest's uploads to the account that they sign in to", async () => {
  const guest = await as();
  const file = await upload(url, guest, "mine");
  const body = JSON.stringify({ name: "Carol", upgrade: true });
  await (await anonymous(`${url}__lakebed/auth/test-user`, { method: "POST", headers: guest, body })).text();
  expect(await remove(file, guest)).toEqual([403, 200]);
  expect(await remove(file, await as("Carol"))).toEqual([204, 404]);
});

it("takes more large uploads at once than it holds, past one that has stalled, and gives each back whole", async () => {
  const headers = await as();
  const { readable, writable } = new TransformStream();
  const stalled = anonymous(`${url}storage?public=true`, { method: "POST", headers, body: readable });
  const sender = writable.getWriter();
  await sender.write(new Uint8Array(100_000));

  const sizes = [0, 1, 262_144, 1_048_577, 3_000_000, 4_000_000, 5_242_880];
  const bodies = sizes.map((size) => Buffer.alloc(size, `${size} bytes, `));
  const files = await Promise.all(bodies.map((body) => upload(url, headers, body)));
  for (const [n, file] of files.entries()) {
    const response = await anonymous(file.url);
    expect(bodies[n].equals(await response.bytes())).toBe(true);
  }
  await sender.close();
  expect((await (await stalled).json()).size).toBe(100_000);
});

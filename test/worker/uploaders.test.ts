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

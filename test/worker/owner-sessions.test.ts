import { evictDurableObject } from "cloudflare:test";
import { env, exports } from "cloudflare:workers";
import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { createClient } from "../support/client.ts";
import { cookiesOf } from "../support/cookies.ts";
import { OWNER_KEY } from "../support/owner-key.ts";
import { connect, liveOf } from "../support/socket.ts";
import { anonymous, ORIGIN, owner } from "../support/worker.ts";

const OWNER = "google:usr_owner";
const DAY_MS = 86_400_000;

let live: Awaited<ReturnType<typeof liveOf>>;
beforeAll(async () => {
  live = await liveOf(capsuleFiles("schema: {}, queries: { who: query(({ auth }) => auth.userId) }"));
});
afterEach(() => void vi.useRealTimers());

const clientWith = (credentials: object) =>
  createClient(ORIGIN, (request) => exports.default.fetch(request), credentials);

async function signIn() {
  const body = JSON.stringify({ key: OWNER_KEY });
  const cookie = cookiesOf(await anonymous("/v1/sign-in", { method: "POST", body }));
  const client = clientWith({ cookie });
  return { ...client, signOut: () => client.json("POST", "/v1/sign-out") };
}

const WAYS = {
  async "signing out"() {
    const client = await signIn();
    return { client, end: client.signOut };
  },
  async "revoking the sign-in from elsewhere"() {
    const client = await signIn();
    const { id } = (await client.json("GET", "/v1/me/sign-ins")).signIns.find(({ current }) => current);
    return { client, end: () => owner.json("DELETE", `/v1/me/sign-ins/${id}`) };
  },
  async "revoking the API key"() {
    const { id, key } = await owner.json("POST", "/v1/me/api-keys", { name: "Script" });
    const client = clientWith({
      authorization: `Bearer ${key}`,
    });
    return { client, end: () => owner.json("DELETE", `/v1/me/api-keys/${id}`) };
  },
};

const linkOf = async (client) => (await client.json("POST", `${live.project.path}/live/owner-link`)).url;
const openAsOwner = async (client, cookie = "") =>
  cookiesOf(await anonymous(await linkOf(client), { headers: { cookie } }));
const sessionOf = async (cookie: string) =>
  (await anonymous(`${live.url}__lakebed/auth/session`, { method: "POST", headers: { cookie } })).json();
const isOwner = async (cookie: string) => (await sessionOf(cookie)).auth.userId === OWNER;

describe.each(Object.entries(WAYS))("%s", (_, start) => {
  it("ends its owner session, token, socket and unspent link, and nobody else's", async () => {
    const { client, end } = await start();
    const [cookie, other, unspent] = [
      await openAsOwner(client),
      await openAsOwner(await signIn()),
      await linkOf(client),
    ];
    const { token } = await sessionOf(cookie);
    const [socket, otherSocket] = [
      await connect(live.url, token),
      await connect(live.url, (await sessionOf(other)).token),
    ];
    expect(await socket.query("who")).toBe(OWNER);
    await evictDurableObject(env.APP_HOSTS.getByName(`live:${live.project.id}`));

    await end();
    await socket.closed;
    expect([await isOwner(cookie), await isOwner(other), await otherSocket.query("who")]).toEqual([false, true, OWNER]);
    await expect(connect(live.url, token)).rejects.toThrow("401");
    const refused = await anonymous(unspent);
    expect([refused.status, await refused.text()]).toEqual([403, expect.stringContaining("has expired")]);
  });
});

it("does not revive an ended session when the same browser opens as owner again", async () => {
  const guest = cookiesOf(await anonymous(`${live.url}__lakebed/auth/session`, { method: "POST" }));
  const first = await signIn();
  const ended = await openAsOwner(first, guest);
  await first.signOut();
  const renewed = await openAsOwner(await signIn(), guest);
  expect([await isOwner(ended), await isOwner(renewed)]).toEqual([false, true]);
});

it("ends a session while its app is down", async () => {
  const client = await signIn();
  const cookie = await openAsOwner(client);
  await live.call("DELETE", "");
  await client.signOut();
  await live.redeploy({});
  expect(await isOwner(cookie)).toBe(false);
});

it("ends a session and its socket when the sign-in expires", async () => {
  const [client, start] = [await signIn(), Date.now()];
  vi.setSystemTime(start + 29 * DAY_MS);
  const cookie = await openAsOwner(client);
  const socket = await connect(live.url, (await sessionOf(cookie)).token);
  expect(await socket.query("who")).toBe(OWNER);
  vi.setSystemTime(start + 31 * DAY_MS);
  expect(await Promise.race([socket.query("who"), socket.closed.then(() => "closed")])).toBe("closed");
  expect(await isOwner(cookie)).toBe(false);
});

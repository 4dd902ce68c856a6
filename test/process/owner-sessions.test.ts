import { execFileSync } from "node:child_process";
import { globSync, mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { SignJWT } from "jose";
import { expect, it, onTestFinished } from "vitest";
import { startOnStore } from "../stores/builder.ts";
import { cookiesOf } from "../support/cookies.ts";

const STORE = "test/stores/0.1.0";
const made = JSON.parse(readFileSync(join(STORE, "made.json"), "utf8"));

/** The cookie that 0.1.0 gave an owner, for each of the store's apps. */
function releasedCookiesIn(dataDir: string): Promise<string[]> {
  const secrets = globSync(join(dataDir, "**/*AppHost/*.sqlite")).flatMap((path) => {
    using database = new DatabaseSync(path);
    if (!database.prepare("SELECT 1 FROM sqlite_master WHERE name = 'named_values'").get()) return [];
    return JSON.parse(database.prepare("SELECT json FROM named_values WHERE name = 'keys'").get().json).secret;
  });
  const token = new SignJWT({ v: 1, kind: "account", sub: "google:usr_owner", name: "Owner" })
    .setProtectedHeader({ alg: "HS256" })
    .setExpirationTime("1h");
  return Promise.all(secrets.map(async (secret) => `lakebed_session=${await token.sign(Buffer.from(secret, "hex"))}`));
}

it("keeps a released owner session until the first revocation, and ends the others with the owner key", async () => {
  const dataDir = mkdtempSync(join(tmpdir(), "capsule-builder-"));
  execFileSync("tar", ["xzf", join(STORE, "store.tgz"), "-C", dataDir]);
  const released = await releasedCookiesIn(dataDir);
  const { origin, owner, withApiKey, crashAndRestart, stop } = await startOnStore(dataDir);
  onTestFinished(stop);
  const visit = (cookie: string) =>
    fetch(`${origin}${made.livePath}__lakebed/auth/session`, { method: "POST", headers: { cookie } });
  const isOwner = async (cookie: string) => (await (await visit(cookie)).json()).auth.userId === "google:usr_owner";
  async function openAsOwner(client) {
    const { url } = await client.json("POST", `/v1/projects/${made.projectId}/live/owner-link`);
    return cookiesOf(await fetch(url, { redirect: "manual" }));
  }

  const old = released[(await Promise.all(released.map(isOwner))).indexOf(true)];
  const renewed = cookiesOf(await visit(old));
  const [storedKey] = (await owner.json("GET", "/v1/me/api-keys")).apiKeys;
  const { key } = await owner.json("POST", "/v1/me/api-keys", { name: "Later" });
  const cookies = [old, renewed, await openAsOwner(owner), await openAsOwner(withApiKey(key))];
  await crashAndRestart();
  expect(await Promise.all(cookies.map(isOwner))).toEqual([true, true, true, true]);

  await owner.json("DELETE", `/v1/me/api-keys/${storedKey.id}`);
  expect(await Promise.all(cookies.map(isOwner))).toEqual([false, false, true, true]);

  await crashAndRestart({ OWNER_KEY: "another-owner-key-that-is-long-enough-0123456789" });
  expect(await Promise.all(cookies.map(isOwner))).toEqual([false, false, false, false]);
});

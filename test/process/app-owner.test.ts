// Who can become a live app's owner: not a project's member, and nobody who has not proved the address.
import { afterAll, afterEach, expect, it } from "vitest";
import { until } from "../support/agent.ts";
import { cookiesOf } from "../support/cookies.ts";
import { startGoogle } from "../support/google.ts";
import { startMailpit } from "../support/mailpit.ts";
import { browserAt, codeIn, memberFiles, PASSWORD } from "../support/members.ts";
import { outcome, startTeamBuilder } from "../support/team.ts";

const OWNER_ID = "google:usr_owner";
const [google, mailpit] = [await startGoogle(), await startMailpit()];
const { signIn, invite, origin, product } = await startTeamBuilder({
  ...google.settings,
  ...mailpit.settings,
  APPS_DOMAIN: "none",
});
google.redirectUri = `${origin}/auth/google/callback`;
afterAll(() => Promise.all([google.stop(), mailpit.stop()]));
afterEach(() => void Object.assign(google, { wrongClaims: {} }));

const [alice, bob] = [await signIn("alice"), await signIn("Bob")];
const project = await alice.createProject({ files: memberFiles() });
await invite(alice, project, bob);
const { url } = JSON.parse(await project.run("deploy --json"));
const [users, ownersSignIn] = [`${project.path}/apps/live/users`, `${project.path}/live/owner`];

async function throughGoogle(account: string) {
  const started = await fetch(`${url}__lakebed/auth/google`, { method: "POST", body: "{}" });
  const choices = await (await fetch((await started.json()).url)).text();
  let response = new Response(null, {
    headers: { location: new RegExp(`href="([^"]+)">${account}<`).exec(choices)[1] },
  });
  while (response.headers.get("location").includes("google"))
    response = await fetch(new URL(response.headers.get("location"), origin), {
      headers: { cookie: cookiesOf(started) },
      redirect: "manual",
    });
  const headers = { cookie: cookiesOf(response) };
  const { token } = await (await fetch(`${url}__lakebed/auth/session`, { method: "POST", body: "{}", headers })).json();
  return Object.assign(browserAt(fetch, url), { token });
}

it("a member manages users, and can reach neither the owner's account nor another's password", async () => {
  await alice.json("PUT", ownersSignIn, { email: "alice@example.test", password: PASSWORD });
  const { user } = await bob.json("POST", users, { email: "new@example.test", roles: ["staff"] });
  await bob.json("PATCH", `${users}/${user.id}`, { takeRoles: ["staff"] });
  await bob.json("POST", `${users}/${user.id}/sign-out`);
  const tried = [
    [403, "PUT", ownersSignIn, { email: "bob@example.test", password: PASSWORD }],
    [403, "DELETE", ownersSignIn],
    [403, "POST", `${users}/${user.id}/reset`],
    ...[OWNER_ID, encodeURIComponent(OWNER_ID)].flatMap((id) => [
      [403, "POST", `${users}/${id}/reset`],
      [403, "POST", `${users}/${id}/sign-out`],
      [403, "PATCH", `${users}/${id}`, { isBlocked: true }],
      [403, "DELETE", `${users}/${id}`],
    ]),
    [422, "POST", users, { email: "ALICE@example.test" }],
    [400, "PATCH", `${users}/${user.id}`, { giveRoles: ["owner"] }],
  ];
  for (const [status, method, path, body] of tried)
    expect((await outcome(bob.requestJson(method, path, body))).status, `${method} ${path}`).toBe(status);
  await bob.json("DELETE", `${users}/${user.id}`);
  expect((await bob.json("GET", users)).users).toMatchObject([{ id: OWNER_ID, email: "alice@example.test" }]);
});

it("Google leads to the owner, with the rows that they had made before, until that is revoked", async () => {
  const earlier = await throughGoogle("First");
  await earlier.write("tried it");
  const listed = async () => (await alice.json("GET", `${users}?search=first@`)).users;
  expect(await listed()).toMatchObject([{ hasGoogle: true, isVerified: true, hasPassword: false, isOwner: false }]);
  await alice.json("PUT", ownersSignIn, { email: "first@example.test" });

  google.wrongClaims = { email: "first@example.test", email_verified: false, sub: "1003" };
  const unverified = await (await throughGoogle("Second")).who();
  expect(unverified).toMatchObject({ email: "first@example.test", roles: [] });
  await alice.json("DELETE", `${users}/${unverified.userId}`);
  google.wrongClaims = {};

  for (const _ of ["first time", "again"]) {
    const phone = await throughGoogle("First");
    expect(await phone.who()).toMatchObject({ userId: OWNER_ID, roles: ["owner", "staff"] });
    expect(await phone.notes()).toEqual(["tried it"]);
  }
  expect(await listed()).toMatchObject([{ id: OWNER_ID, hasGoogle: true, isVerified: true }]);

  const laptop = await throughGoogle("First");
  await alice.json("DELETE", ownersSignIn);
  expect([await laptop.who(), await earlier.who()]).toEqual([undefined, undefined]);
  expect((await (await throughGoogle("First")).who()).roles).toEqual([]);
});

it("a member who has taken an invitation to the owner's address gains nothing when the owner comes", async () => {
  const planted = browserAt(fetch, url);
  const { issued } = await bob.json("POST", users, { email: "second@example.test" });
  const { auth } = await planted.ask("redeem", { code: issued.code, password: PASSWORD });
  await alice.json("PUT", ownersSignIn, { email: "second@example.test" });
  expect((await (await throughGoogle("Second")).who()).userId).toBe(OWNER_ID);
  const again = await browserAt(fetch, url).signIn("second@example.test");
  for (const who of [await planted.who(), again.auth]) expect(who).toMatchObject({ userId: auth.userId, roles: [] });
});

it("an emailed code leads to the owner, after a restart too, and no member can read it", async () => {
  const email = "alice@example.com";
  await alice.json("PUT", ownersSignIn, { email });
  await product.crashAndRestart();
  const phone = browserAt(fetch, url);
  const { challenge } = await phone.ask("sendCode", { email, purpose: "signIn" });
  const code = await until(async () => codeIn((await mailpit.messages(email))[0].Text));

  const outbox = `${project.path}/apps/live/mail`;
  const { messages } = await bob.json("GET", `${outbox}?to=${email}`);
  expect(JSON.stringify([messages, await bob.json("GET", `${outbox}/${messages[0].id}`)])).not.toContain(code);
  const { auth } = await phone.ask("enterCode", { challenge, code });
  expect(auth).toMatchObject({ userId: OWNER_ID, emailVerified: true });
});

it("an invitation reaches its address through a mail server", async () => {
  const { issued, isMailed } = await bob.json("POST", users, { email: "coach@example.com" });
  expect(isMailed).toBe(true);
  await until(async () => expect((await mailpit.messages("coach@example.com"))[0].Text).toContain(issued.url));
});

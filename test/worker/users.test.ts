// The routes behind the Users view. The live app here has no mail server, and Preview has its inbox.
import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { todoFiles } from "../support/capsules.ts";
import { browserAt, memberFiles, OTHER_PASSWORD, PASSWORD } from "../support/members.ts";
import { connect, liveOf } from "../support/socket.ts";
import { anonymous, owner } from "../support/worker.ts";

const OWNER_ID = "google:usr_owner";
let app: Awaited<ReturnType<typeof liveOf>>;
let users: string;

const visitor = () => browserAt(anonymous, app.url);
const list = (query = {}, path = users) => owner.json("GET", `${path}?${new URLSearchParams(query)}`);
const find = async (search: string) => (await list({ search })).users;
const invite = (email: string, roles: string[] = []) => owner.json("POST", users, { email, roles });
const change = (id: string, body: object) => owner.json("PATCH", `${users}/${id}`, body);
const setOwner = (email: string, password?: string) => app.call("PUT", "/owner", { email, password });

async function refusal(method: string, path: string, body?: object) {
  const response = await owner.requestJson(method, path, body);
  return `${response.status} ${(await response.json()).error.message}`;
}

async function signedUp(email: string, name?: string, password = PASSWORD) {
  const browser = visitor();
  const { auth } = await browser.ask("signUp", { email, password, name });
  return Object.assign(browser, { id: auth.userId as string });
}

beforeAll(async () => {
  app = await liveOf(memberFiles());
  users = `${app.project.path}/apps/live/users`;
});

describe("the list", () => {
  it("tells of a sign-up, and shows the account with nothing of its password", async () => {
    const headers = { upgrade: "websocket" };
    const { webSocket } = await owner.request(`${app.project.path}/apps/live/events`, { headers });
    const told: string[] = [];
    webSocket.addEventListener("message", ({ data }) => told.push(JSON.parse(data).type));
    webSocket.accept();
    const { id } = await signedUp("joao@example.test", "João Reis");
    await vi.waitFor(() => expect(told).toContain("users"));
    webSocket.close(1000);
    expect(await list({ search: "REIS joao" })).toEqual({
      users: [
        {
          id,
          name: "João Reis",
          email: "joao@example.test",
          isVerified: false,
          cameByInvitation: false,
          hasPassword: true,
          hasGoogle: false,
          isTestUser: false,
          isOwner: false,
          roles: [],
          state: "active",
          joinedAt: expect.any(String),
          seenAt: expect.any(String),
        },
      ],
      next: null,
      total: 1,
      setup: {
        keepsUsers: true,
        hasPasswords: true,
        hasGoogle: false,
        canMail: false,
        roles: ["staff"],
        deletesRows: true,
      },
    });
    expect(await find(id)).toHaveLength(1);
    for (const search of ["%", "' OR 1 --", "reis costa"]) expect(await find(search)).toEqual([]);
  });

  it("names a row's user in the Data tab", async () => {
    const bea = await signedUp("bea@example.test", "Bea");
    await bea.write("hers");
    const { labels } = await owner.json("GET", `${app.project.path}/apps/live/tables/notes?labels=true`);
    expect(labels[`@user/${bea.id}`]).toBe("Bea · bea@example.test");
  });

  it("pages and searches over 100,000 users, while more join", async () => {
    const { project } = await liveOf(memberFiles());
    const path = `${project.path}/apps/live/users`;
    const join = (from: number, to: number) =>
      runInDurableObject(env.APP_HOSTS.getByName(`live:${project.id}`), (_, { storage }) => {
        storage.sql.exec(`WITH RECURSIVE each(n) AS (SELECT ${from} UNION ALL SELECT n + 1 FROM each WHERE n < ${to})
          INSERT INTO app_users (space, id, state, stamp, email, is_verified, name, roles, networks, created_at)
          SELECT 'app', 'google:usr_' || n, 'active', '', n || '@example.test', 1, iif(n % 1000 = 1, 'Zoë', 'Sam'), '[]', '[]', n FROM each`);
      });
    const numbersIn = (page) => page.users.map(({ email }) => Number.parseInt(email, 10));
    await join(1, 100_000);
    const first = await list({ limit: 2 }, path);
    expect([first.total, numbersIn(first)]).toEqual([100_000, [100_000, 99_999]]);
    await join(100_002, 100_003);
    expect(numbersIn(await list({ limit: 2, cursor: first.next }, path))).toEqual([99_998, 99_997]);

    const found = await list({ search: "zoe" }, path);
    const rest = await list({ search: "zoe", cursor: found.next }, path);
    expect([...numbersIn(found), ...numbersIn(rest)]).toEqual(Array.from({ length: 100 }, (_, n) => 99_001 - n * 1000));
    expect(rest.next).toBeNull();
    expect((await list({ limit: 100 }, path)).users).toHaveLength(100);
    for (const query of ["limit=101", "cursor=x"]) expect(await refusal("GET", `${path}?${query}`)).toMatch(/^400/);
  });

  it("says that a lakebed/* app keeps none, and that an app is not served", async () => {
    const { project, call } = await liveOf(todoFiles());
    const path = `${project.path}/apps/live/users`;
    expect(await list({}, path)).toMatchObject({ total: 0, setup: { keepsUsers: false } });
    const body = { email: "a@example.test" };
    expect(await refusal("POST", path, body)).toMatch(/^422 A lakebed/);
    expect(await refusal("PUT", `${project.path}/live/owner`, body)).toMatch(/^422 A lakebed/);
    await call("DELETE", "");
    expect((await list({}, path)).setup).toBeNull();
    expect(await refusal("POST", path, body)).toBe("404 Nothing is deployed here");
  });
});

describe("an invitation", () => {
  it("gives its roles to whoever has its latest code, and not to one who only types the address", async () => {
    const stranger = await signedUp("cleo@example.test", "Not Cleo", OTHER_PASSWORD);
    const lost = await invite("Cleo@example.test", ["staff"]);
    const { user, issued, isMailed } = await invite("cleo@example.test");
    expect([user, isMailed]).toEqual([lost.user, false]);
    expect(user).toMatchObject({ state: "invited", roles: ["staff"] });
    expect(issued.url).toMatch(new RegExp(`/#sign-in-code=${issued.code}$`));
    expect(JSON.stringify(await list())).not.toContain(issued.code);

    const redeem = (code: string) => visitor().ask("redeem", { code, password: PASSWORD });
    expect((await redeem(lost.issued.code)).error.code).toBe("wrong_code");
    expect((await redeem(issued.code)).auth).toMatchObject({ userId: user.id, roles: ["staff"] });
    expect((await stranger.who()).roles).toEqual([]);
    expect((await find("cleo@")).map(({ cameByInvitation }) => cameByInvitation)).toEqual([true, false]);

    const again = await invite("cleo@example.test", ["coach"]);
    expect(again).toEqual({ user: expect.objectContaining({ roles: ["staff", "coach"] }), isMailed: false });
  });

  it.each([
    ["is signed in to", true, OTHER_PASSWORD],
    ["has the password of", false, PASSWORD],
  ])("goes to the account at its address that its reader %s", async (_, isSignedIn, password) => {
    const email = `${isSignedIn}@early.test`;
    const early = await signedUp(email);
    await early.write("booked");
    const { code } = (await invite(email, ["staff"])).issued;
    const reader = isSignedIn ? early : visitor();
    const { auth } = await reader.ask("redeem", { code, password });
    expect([auth.userId, auth.roles, auth.emailVerified]).toEqual([early.id, ["staff"], false]);
    expect(await reader.notes()).toEqual(["booked"]);
    expect(await find(email)).toHaveLength(1);
  });

  it("is mailed where mail goes out", async () => {
    await app.project.run("build");
    const preview = `${app.project.path}/apps/preview`;
    const { issued, isMailed } = await owner.json("POST", `${preview}/users`, { email: "dan@example.test" });
    const { messages } = await owner.json("GET", `${preview}/mail?to=dan@example.test`);
    const { subject, text } = await owner.json("GET", `${preview}/mail/${messages[0].id}`);
    expect([isMailed, subject]).toEqual([true, "You are invited to Riverside Club"]);
    expect(text).toContain(issued.url);
    expect(await find("dan@")).toEqual([]);
  });

  it("names what is wrong with it, and makes no account", async () => {
    const roles = (count: number) => Array.from({ length: count }, (_, n) => `role${n}`);
    const email = "eve@example.test";
    expect(await refusal("POST", users, { email: "eve" })).toMatch(/^400 Enter an email address/);
    expect(await refusal("POST", users, { email, roles: ["owner"] })).toMatch(/^400 Only the app's owner/);
    expect(await refusal("POST", users, { email, roles: ["front desk"] })).toMatch(/^400 A role's name/);
    expect(await refusal("POST", users, { email, roles: roles(11) })).toMatch(/^400 .*at most 10 roles/);
    expect(await find(email)).toEqual([]);
    const { user } = await invite(email, roles(10));
    expect(await refusal("PATCH", `${users}/${user.id}`, { giveRoles: ["more"] })).toMatch(/at most 10 roles/);
  });
});

describe("an account", () => {
  it("gains and loses roles at once, and two changes at a time both hold", async () => {
    const fay = await signedUp("fay@example.test");
    await Promise.all(["staff", "coach"].map((role) => change(fay.id, { giveRoles: [role] })));
    expect((await fay.who()).roles.sort()).toEqual(["coach", "staff"]);
    expect(await find("fay staff")).toHaveLength(1);
    const socket = await connect(app.url, fay.token);
    expect(await socket.query("rota")).toBe("fay");
    expect((await change(fay.id, { takeRoles: ["staff"] })).roles).toEqual(["coach"]);
    await socket.closed;
    await expect((await connect(app.url, fay.token)).query("rota")).rejects.toThrow();
  });

  it("is signed out everywhere, blocked and unblocked", async () => {
    const gil = await signedUp("gil@example.test");
    const signIn = () => Object.assign(gil, { token: undefined }).signIn("gil@example.test");
    await owner.json("POST", `${users}/${gil.id}/sign-out`);
    expect(await gil.who()).toBeUndefined();
    await signIn();
    expect((await change(gil.id, { isBlocked: true })).state).toBe("blocked");
    expect(await gil.who()).toBeUndefined();
    expect((await signIn()).error.code).toBe("blocked");
    await change(gil.id, { isBlocked: false });
    expect((await signIn()).auth.userId).toBe(gil.id);
  });

  it("cannot finish an upload that began before a block", async () => {
    const ivy = await signedUp("ivy@upload.test");
    const { readable, writable } = new TransformStream();
    const headers = { "x-lakebed-token": ivy.token };
    const sent = anonymous(`${app.url}storage`, { method: "POST", headers, body: readable });
    const writer = writable.getWriter();
    await writer.write(new Uint8Array(10));
    await ivy.who();
    await change(ivy.id, { isBlocked: true });
    await writer.close();
    expect((await sent).status).toBe(401);
  });

  it("gets a new password by a reset, which works once and ends its sessions", async () => {
    const hal = await signedUp("hal@example.test");
    const { code } = await owner.json("POST", `${users}/${hal.id}/reset`);
    expect(await hal.who()).toBeDefined();
    const redeem = () => visitor().ask("redeem", { code, password: OTHER_PASSWORD });
    expect((await redeem()).auth.userId).toBe(hal.id);
    expect([await hal.who(), (await redeem()).error.code]).toEqual([undefined, "wrong_code"]);
  });

  it("is deleted with its rows, or without them if the app refuses", async () => {
    const [ida, jon] = [await signedUp("ida@example.test"), await signedUp("jon@example.test")];
    await Promise.all([ida.write("Ida's"), jon.write("unpaid")]);
    await owner.json("DELETE", `${users}/${ida.id}`);
    expect(await refusal("DELETE", `${users}/${ida.id}`)).toBe("404 There is no such account");
    expect(await refusal("DELETE", `${users}/${jon.id}`)).toMatch(/^422 .*Pay your bill first/);
    await owner.json("DELETE", `${users}/${jon.id}?keepRows=true`);
    expect([await ida.who(), await jon.who(), await find("jon@")]).toEqual([undefined, undefined, []]);
    const notes = await visitor().allNotes();
    expect([notes.includes("Ida's"), notes.includes("unpaid")]).toEqual([false, true]);
  });
});

describe("the owner's sign-in", () => {
  const BOSS_PASSWORD = "marble otter lantern";
  async function boss(email: string, password = BOSS_PASSWORD) {
    const browser = visitor();
    await browser.signIn(email, password);
    return browser;
  }

  it("makes them the owner with no mail server, and nobody else who has used the address", async () => {
    const email = "boss@example.test";
    const before = await signedUp(email);
    const invited = visitor();
    await invited.ask("redeem", { code: (await invite(email)).issued.code, password: OTHER_PASSWORD });
    expect(await setOwner("Boss@example.test", BOSS_PASSWORD)).toMatchObject({ id: OWNER_ID, email, isOwner: true });
    const after = await signedUp(email, "After", "a third way through");

    expect(await (await boss(email)).who()).toMatchObject({ userId: OWNER_ID, email, roles: ["owner", "staff"] });
    for (const other of [before, invited, after, await boss(email, PASSWORD), await boss(email, OTHER_PASSWORD)])
      expect(await other.who()).toMatchObject({ userId: expect.stringMatching(/^email:/), roles: [] });
    expect(await refusal("POST", users, { email })).toMatch(/^422 This address is the owner's/);
    expect(await refusal("PATCH", `${users}/${OWNER_ID}`, { isBlocked: true })).toMatch(/^422/);
    expect(await refusal("DELETE", `${users}/${OWNER_ID}`)).toMatch(/^422/);
  });

  it("ends an invitation to that address", async () => {
    const { issued } = await invite("chief@example.test");
    await setOwner("chief@example.test");
    expect((await visitor().ask("redeem", { code: issued.code, password: PASSWORD })).error.code).toBe("wrong_code");
  });

  it("stays as it was after a refusal or a repeat, and ends with a change or a revocation", async () => {
    const [first, second] = ["first@example.test", "second@example.test"];
    await setOwner(first, BOSS_PASSWORD);
    const phone = await boss(first);
    await phone.write("the owner's");
    const path = `${app.project.path}/live/owner`;
    expect(await refusal("PUT", path, { email: second, password: "password" })).toMatch(/^400 password: /);
    expect(await refusal("PUT", path, { email: "second" })).toMatch(/^400 email: /);
    await setOwner(first);
    expect((await phone.who()).userId).toBe(OWNER_ID);

    expect((await setOwner(second)).hasPassword).toBe(false);
    expect(await phone.who()).toBeUndefined();
    for (const email of [first, second]) expect((await visitor().signIn(email, BOSS_PASSWORD)).status).toBe(401);
    await setOwner(second, BOSS_PASSWORD);
    const laptop = await boss(second);
    expect(await laptop.notes()).toEqual(["the owner's"]);

    await app.call("DELETE", "/owner");
    expect([await laptop.who(), (await list()).owner]).toEqual([undefined, undefined]);
    expect((await visitor().signIn(second, BOSS_PASSWORD)).status).toBe(401);
  });
});

// A live app here has no mail server. A Preview has its inbox.
import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { browserAt, codeIn, lastMailOf, memberFiles, OTHER_PASSWORD, PASSWORD } from "../support/members.ts";
import { connect, liveOf } from "../support/socket.ts";
import { anonymous, owner } from "../support/worker.ts";

const [MINUTE, DAY] = [60_000, 86_400_000];
let app: Awaited<ReturnType<typeof liveOf>>;
let previewUrl: string;

const live = (network?: string) => browserAt(anonymous, app.url, network);
const preview = (network?: string) => browserAt(anonymous, previewUrl, network);
const later = (ms: number) => vi.setSystemTime(Date.now() + ms);
const codeOf = (reply) => reply.error?.code;

const lastMail = (to: string) => lastMailOf(owner, app.project, to);

/** The challenge of a request that sends a code, with that code. */
const answerTo = async (asked, to: string) => ({
  challenge: (await asked).challenge,
  code: codeIn((await lastMail(to)).text),
});

async function member(email: string, password = PASSWORD) {
  const browser = preview();
  await browser.ask("enterCode", await answerTo(browser.signUp(email, password), email));
  return browser;
}

beforeAll(async () => {
  app = await liveOf(memberFiles());
  await app.project.run("build");
  ({ previewUrl } = await app.project.detail());
});
afterEach(() => void vi.useRealTimers());

describe("with no mail server", () => {
  it("signs a guest up at once, with their rows, and ends the guest's token", async () => {
    const ann = live();
    expect((await ann.session()).signIn.methods).toEqual({ email: true, codes: false, google: false });
    await ann.write("as a guest");
    const guest = Object.assign(live(), { token: ann.token });
    const password = "cafe\u0301 au lait \uff14";
    const session = await ann.ask("signUp", { email: " Ann@Bücher.Example\u200b", password, name: "Ann\n Lee" });
    expect(session.signIn).toMatchObject({ hasAccount: true, hasPassword: true });
    expect(await ann.who()).toEqual(session.auth);
    expect(session.auth).toMatchObject({
      provider: "email",
      displayName: "Ann Lee",
      email: "ann@xn--bcher-kva.example",
      emailVerified: false,
      roles: [],
    });
    expect(await guest.who()).toBeUndefined();

    const phone = live();
    await phone.signIn("ANN@bücher.example", "café au lait 4");
    expect(await phone.notes()).toEqual(["as a guest"]);
    expect(codeOf(await phone.ask("sendCode", { email: "ann@example.test", purpose: "reset" }))).toBe("unavailable");
  });

  it("tells a stranger nothing of an address, and gives them nothing of its account", async () => {
    const [bo, stranger] = [live(), live()];
    const first = await bo.signUp("bo@example.test");
    await bo.write("private");
    const wrong = await stranger.signIn("bo@example.test", OTHER_PASSWORD);
    expect(wrong).toMatchObject({ status: 401, error: { code: "wrong_password" } });
    expect(await stranger.signIn("nobody@example.test", OTHER_PASSWORD)).toEqual(wrong);

    const second = await stranger.signUp("bo@example.test", OTHER_PASSWORD);
    const { userId } = second.auth;
    expect(second).toEqual({ ...first, token: second.token, auth: { ...first.auth, userId, subject: userId } });
    expect(await stranger.notes()).toEqual([]);
    expect((await live().signUp("bo@example.test")).auth.userId).toBe(first.auth.userId);
  });

  it("makes one account of a form that is sent twice at once", async () => {
    const [a, b] = await Promise.all([live().signUp("twice@example.test"), live().signUp("twice@example.test")]);
    expect(a.auth.userId).toBe(b.auth.userId);
  });

  it.each([
    ["7 characters", "x9!kq2z", "weak_password"],
    ["8 characters", "x9!kq2zw", undefined],
    ["256 characters", `${"🔑".repeat(250)}lantrn`, undefined],
    ["257 characters", `${"🔑".repeat(250)}lantern`, "weak_password"],
    ["a common one", "Football", "weak_password"],
    ["a repeated one", "xyzxyzxyz", "weak_password"],
    ["the address's name", "Carla.Diaz1", "weak_password"],
    ["the app's name", "riverside club 2026", "weak_password"],
  ])("judges a password: %s", async (_, password, code) => {
    expect(codeOf(await live().signUp("carla.diaz@example.test", password))).toBe(code);
  });

  it("names what is wrong with a request", async () => {
    for (const email of [
      "",
      "ann",
      "a b@example.test",
      "a@example.test\nBcc: b@example.test",
      `${"a".repeat(65)}@x.test`,
    ])
      expect(codeOf(await live().signUp(email))).toBe("invalid_email");
    expect((await live().ask("signIn", { email: 7 })).error.message).toContain("email");
    expect(codeOf(await live().ask("promote"))).toBe("bad_request");
    expect(codeOf(await live().ask("signOutEverywhere"))).toBe("signed_out");
    const init = { method: "POST", body: "{}", headers: { "sec-fetch-site": "cross-site" } };
    expect(codeOf(await (await anonymous(`${app.url}__lakebed/auth/account`, init)).json())).toBe("cross_site");
  });

  it("changes a password only with the old one, and ends the other sessions", async () => {
    const [laptop, phone] = [live(), live()];
    await laptop.signUp("di@example.test");
    await phone.signIn("di@example.test");
    const socket = await connect(app.url, phone.token);
    const change = (old: string) =>
      laptop.ask("changePassword", { proof: { password: old }, password: OTHER_PASSWORD });
    expect(codeOf(await change("not the password"))).toBe("wrong_password");
    expect(await phone.who()).toBeDefined();
    await change(PASSWORD);
    await socket.closed;
    expect([await phone.who(), (await laptop.who()).isSignedIn]).toEqual([undefined, true]);
    expect(codeOf(await live().signIn("di@example.test"))).toBe("wrong_password");

    const tablet = live();
    await tablet.signIn("di@example.test", OTHER_PASSWORD);
    expect((await tablet.ask("signOutEverywhere")).auth.isGuest).toBe(true);
    expect(await laptop.who()).toBeUndefined();
  });

  it("deletes an account together with its rows, or neither", async () => {
    const [ed, debtor] = [live(), live()];
    await ed.signUp("ed@example.test");
    await ed.write("Ed's");
    const other = Object.assign(live(), { token: ed.token });
    expect(codeOf(await ed.ask("deleteAccount", { proof: { password: OTHER_PASSWORD } }))).toBe("wrong_password");
    expect((await ed.ask("deleteAccount", { proof: { password: PASSWORD } })).auth.isGuest).toBe(true);
    expect(await other.who()).toBeUndefined();
    expect(await ed.allNotes()).not.toContain("Ed's");
    expect(codeOf(await ed.signIn("ed@example.test"))).toBe("wrong_password");

    await debtor.signUp("debtor@example.test");
    for (const text of ["paid", "unpaid"]) await debtor.write(text);
    const refused = await debtor.ask("deleteAccount", { proof: { password: PASSWORD } });
    expect(refused.error).toEqual({ code: "refused", message: "Pay your bill first" });
    expect(await debtor.notes()).toEqual(["paid", "unpaid"]);
  });

  it("keeps credentials out of exports and logs, and sign-ins through an import and a take-down", async () => {
    const exportText = async () => (await owner.request(`${app.project.path}/live/data`)).text();
    const before = await exportText();
    const fay = live();
    await fay.signUp("fay@example.test");
    const shown = (await exportText()) + (await app.project.run("logs --live"));
    for (const secret of [PASSWORD, "scrypt", "fay@example.test"]) expect(shown).not.toContain(secret);
    const imported = await owner.request(`${app.project.path}/live/data`, { method: "PUT", body: before });
    expect([imported.status, await imported.text()][0]).toBe(200);
    await app.call("DELETE", "");
    await app.project.run("deploy");
    expect((await fay.who()).email).toBe("fay@example.test");
  });

  it("ends a session after 90 days, however much it is used", async () => {
    const gil = live();
    await gil.signUp("gil@example.test");
    for (const days of [29, 29, 29, 2.9]) {
      later(days * DAY);
      expect((await gil.session()).auth.isSignedIn).toBe(true);
    }
    later(0.2 * DAY);
    expect(await gil.who()).toBeUndefined();
  });
});

describe("with mail", () => {
  it("makes no account until its code is entered, in the browser that asked", async () => {
    const email = "hal@example.test";
    const [stranger, hal] = [preview(), preview()];
    const planted = await stranger.signUp(email, OTHER_PASSWORD);
    expect(codeOf(await stranger.signIn(email, OTHER_PASSWORD))).toBe("wrong_password");
    await hal.session();
    await hal.write("as a guest");
    const answer = await answerTo(hal.ask("sendCode", { email, purpose: "signIn" }), email);
    expect((await lastMail(email)).subject).toBe("Your code to sign in to Riverside Club");
    expect(codeOf(await stranger.ask("enterCode", { ...answer, challenge: planted.challenge }))).toBe("wrong_code");
    expect(codeOf(await hal.ask("reset", { ...answer, password: PASSWORD }))).toBe("wrong_code");

    const session = await hal.ask("enterCode", { ...answer, code: ` ${answer.code.replace(/\d{4}/, "$& ")}` });
    expect(session).toMatchObject({ auth: { email, emailVerified: true }, signIn: { hasPassword: false } });
    expect(await hal.notes()).toEqual(["as a guest"]);
    expect(codeOf(await preview().ask("enterCode", answer))).toBe("wrong_code");
    expect(codeOf(await stranger.signIn(email, OTHER_PASSWORD))).toBe("wrong_password");
  });

  it("answers alike for an address that has an account and one that has none", async () => {
    const { userId } = await (await member("ida@example.test")).who();
    for (const email of ["ida@example.test", "nobody@example.test"]) {
      const alike = { status: 200, challenge: expect.stringMatching(/^\w{32}$/) };
      expect(await preview().ask("sendCode", { email, purpose: "reset" })).toEqual(alike);
      expect(await preview().signUp(email, OTHER_PASSWORD)).toEqual(alike);
    }
    expect((await preview().signIn("ida@example.test")).auth.userId).toBe(userId);
    expect((await (await member("ida@example.test", OTHER_PASSWORD)).who()).userId).toBe(userId);
  });

  it("resets a password, and ends the other sessions, sockets and codes", async () => {
    const email = "jo@example.test";
    const [old, jo] = [await member(email), preview()];
    const socket = await connect(previewUrl, old.token);
    const earlier = await answerTo(old.ask("sendCode", { email, purpose: "signIn" }), email);
    const answer = await answerTo(jo.ask("sendCode", { email, purpose: "reset" }), email);
    expect(codeOf(await jo.ask("reset", { ...answer, password: "short" }))).toBe("weak_password");
    expect((await jo.ask("reset", { ...answer, password: OTHER_PASSWORD })).auth.email).toBe(email);
    await socket.closed;
    expect(await old.who()).toBeUndefined();
    expect(codeOf(await preview().ask("enterCode", earlier))).toBe("wrong_code");
    expect((await preview().signIn(email)).status).toBe(401);
    expect((await preview().signIn(email, OTHER_PASSWORD)).status).toBe(200);
  });

  it("takes a code in the place of a password, only from the account that asked", async () => {
    const [kim, lou] = [await member("kim@example.test"), await member("lou@example.test")];
    const proof = await answerTo(kim.ask("sendOwnCode", { purpose: "confirm" }), "kim@example.test");
    expect((await lou.ask("deleteAccount", { proof })).status).toBe(401);
    expect((await kim.ask("deleteAccount", { proof })).auth.isGuest).toBe(true);
  });

  it.each([
    ["4 wrong guesses", 4, 0, 200],
    ["5 wrong guesses", 5, 0, 401],
    ["9.9 minutes", 0, 9.9, 200],
    ["10.1 minutes", 0, 10.1, 401],
  ])("judges a code after %s", async (_, guesses, minutes, status) => {
    const [browser, email] = [preview(), "max@example.test"];
    const answer = await answerTo(browser.ask("sendCode", { email, purpose: "signIn" }), email);
    for (let n = 0; n < guesses; n++) await browser.ask("enterCode", { ...answer, code: `${n}` });
    later(minutes * MINUTE);
    expect((await browser.ask("enterCode", answer)).status).toBe(status);
  });

  it("forgets Preview's accounts with its data", async () => {
    const ned = await member("ned@example.test");
    await owner.json("POST", `${app.project.path}/preview/reset`);
    expect(await ned.who()).toBeUndefined();
    expect((await preview().signIn("ned@example.test")).status).toBe(401);
  });
});

describe("while a password is being hashed", () => {
  /** `change` comes when `ask` has been let in, and waits behind two other hashes. */
  async function raced(browser, ask: () => Promise<object>, change: () => Promise<unknown>) {
    const [first, ...others] = [1, 2, 3].map((n) => live(browser.network).signIn(`ahead${n}@example.test`));
    const asked = ask();
    await first;
    await change();
    await Promise.all(others);
    return asked;
  }
  const users = () => `${app.project.path}/apps/live/users`;

  it("a block stops a sign-in, and the deletion that would escape it", async () => {
    const [una, email] = [live(), "una@example.test"];
    const path = `${users()}/${(await una.signUp(email)).auth.userId}`;
    const block = (isBlocked = true) => owner.json("PATCH", path, { isBlocked });
    const remove = () => una.ask("deleteAccount", { proof: { password: PASSWORD } });
    expect(codeOf(await raced(una, remove, block))).toBe("signed_out");
    await block(false);
    expect(codeOf(await raced(una, () => live(una.network).signIn(email), block))).toBe("blocked");
  });

  it("one code that is sent twice at once works once", async () => {
    const { code } = (await owner.json("POST", users(), { email: "vic@example.test" })).issued;
    const replies = await Promise.all(
      [PASSWORD, OTHER_PASSWORD].map((password) => live().ask("redeem", { code, password })),
    );
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 401]);
  });
});

describe("an invitation that was taken up by its code", () => {
  async function takenUp(email: string) {
    const { code } = (await owner.json("POST", `${app.project.path}/apps/preview/users`, { email, roles: ["staff"] }))
      .issued;
    const browser = preview();
    await browser.ask("redeem", { code, password: OTHER_PASSWORD });
    return browser;
  }

  it("loses its password and sessions when someone else proves the address", async () => {
    const email = "wes@example.test";
    const [planter, wes] = [await takenUp(email), preview()];
    const socket = await connect(previewUrl, planter.token);
    await wes.ask("enterCode", await answerTo(wes.ask("sendCode", { email, purpose: "signIn" }), email));
    expect(await wes.who()).toMatchObject({ emailVerified: true, roles: ["staff"] });
    expect(await planter.who()).toBeUndefined();
    await socket.closed;
    expect(codeOf(await preview().signIn(email, OTHER_PASSWORD))).toBe("wrong_password");
  });

  it("keeps them when its own session does", async () => {
    const email = "xia@example.test";
    const xia = await takenUp(email);
    await xia.ask("enterCode", await answerTo(xia.ask("sendOwnCode", { purpose: "verify" }), email));
    expect((await preview().signIn(email, OTHER_PASSWORD)).auth.emailVerified).toBe(true);
  });
});

describe("an app without `email`", () => {
  it("has roles and no passwords in capsule/*, and neither in lakebed/*", async () => {
    const files = memberFiles("");
    await app.project.write(files);
    await app.project.run("build");
    const tester = preview();
    expect(codeOf(await tester.signUp("tom@example.test"))).toBe("unavailable");
    await tester.post("test-user", { name: "Tom", roles: ["staff"] });
    expect(await (await connect(previewUrl, tester.token)).query("rota")).toBe("Tom");

    const released = memberFiles("email: true")
      ["server/index.ts"].replace("capsule/server", "lakebed/server")
      .replace(" channel,", "")
      .replace(/^ {2}(channels|queries):.*$/gm, "");
    await app.project.write({ "server/index.ts": released });
    await app.project.run("build");
    const session = await tester.session();
    expect(await tester.who()).toEqual(session.auth);
    expect(Object.keys(session.auth).sort().join(" ")).toBe(
      "displayName email emailVerified identityAliases isAuthenticated isGuest isSignedIn provider subject userId",
    );
    expect(session.signIn).toBeUndefined();
    expect((await tester.signUp("tom@example.test")).error.message).toContain("capsule/server");
  });

  it("is told by lint that accounts and roles are for capsule/*", async () => {
    const body = 'auth: { email: true }, queries: { rota: query((ctx) => ctx.auth.requireRole("staff")) }';
    await app.project.write(capsuleFiles(body));
    const { stdout } = await app.project.exec("lint");
    for (const name of ["email", "requireRole"])
      expect(stdout).toContain(`auth.${name} is for apps that import capsule/*`);
  });
});

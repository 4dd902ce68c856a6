// One live app through its life: without a mail server and then with one, beside Google, through crashes.
import { once } from "node:events";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { cookiesOf } from "../support/cookies.ts";
import { startGoogle } from "../support/google.ts";
import { startMailpit } from "../support/mailpit.ts";
import { browserAt, codeIn, memberFiles, OTHER_PASSWORD, PASSWORD } from "../support/members.ts";
import { startProduct } from "../support/product.ts";

let [product, google, mailpit, project, url] = [];
const visitor = (network?: string) => browserAt(fetch, url, network);
const users = (method: string, route = "", body?: object) =>
  product.owner.json(method, `${project.path}/apps/live/users${route}`, body);
const change = (auth, body: object) => users("PATCH", `/${auth.userId}`, body);

beforeAll(async () => {
  [google, mailpit] = await Promise.all([startGoogle(), startMailpit()]);
  product = await startProduct({ ...google.settings, APPS_DOMAIN: "none" });
  google.redirectUri = `${product.origin}/auth/google/callback`;
  project = await product.owner.createProject({ files: memberFiles() });
  ({ url } = JSON.parse(await project.run("deploy --json")));
});
afterAll(() => Promise.all([product?.stop(), google?.stop(), mailpit?.stop()]));

/** `token` is `undefined` if the app has turned them away. */
async function throughGoogle(sub: string, email: string, email_verified = true) {
  google.wrongClaims = { sub, email, email_verified };
  const started = await fetch(`${url}__lakebed/auth/google`, { method: "POST", body: "{}" });
  let next = /href="([^"]+)"/.exec(await (await fetch((await started.json()).url)).text())[1];
  for (;;) {
    const response = await fetch(next, { redirect: "manual", headers: { cookie: cookiesOf(started) } });
    const token = /lakebed_session=([^;]+)/.exec(cookiesOf(response))?.[1];
    if (token || !response.headers.has("location")) return Object.assign(visitor(), { token, status: response.status });
    next = new URL(response.headers.get("location"), next).href;
  }
}

async function openSocket({ token }) {
  const socket = new WebSocket(`${url.replace("http", "ws")}__lakebed/ws?lakebed_token=${token}`);
  const closed = once(socket, "close");
  const next = async () => JSON.parse((await once(socket, "message"))[0].data);
  const { auth } = await next();
  const tell = (frame: object) => socket.send(JSON.stringify(frame));
  return { auth, closed, tell, ask: (frame: object) => Promise.all([next(), tell(frame)]).then(([reply]) => reply) };
}

/** Asks for a code, and gives what answers it. */
async function mailed(to: string, ask: () => Promise<{ challenge: string }>) {
  const before = (await mailpit.messages(to)).length;
  const { challenge } = await ask();
  await expect.poll(async () => (await mailpit.messages(to)).length, { timeout: 20_000 }).toBe(before + 1);
  return { challenge, code: codeIn((await mailpit.messages(to)).at(-1).Text) };
}

/** Signs in with a code to an address that an account only claims, and says what is to become of that one. */
async function withCode(email: string, earlier: "take" | "leave") {
  const browser = visitor();
  const answer = await mailed(email, () => browser.ask("sendCode", { email, purpose: "signIn" }));
  expect((await browser.ask("enterCode", { ...answer, code: "0" })).error.code).toBe("wrong_code");
  expect((await browser.ask("enterCode", answer)).error.code).toBe("earlier_account");
  await browser.ask("enterCode", { ...answer, earlier });
  return browser;
}

/** An unverified account with one row. */
async function claimant(email: string, password = PASSWORD) {
  const browser = visitor();
  await browser.signUp(email, password);
  await browser.write(`claimed ${email}`);
  return browser;
}

describe("the owner's changes", () => {
  it("reach a Google user's queries, channels and waiting calls at once", async () => {
    const sam = await throughGoogle("1", "sam@example.com");
    const ROTA = { op: "query.subscribe", name: "rota" };
    const JOIN = { op: "channel.join", name: "backOffice", room: "one", page: "a" };
    const plain = await openSocket(sam);
    expect((await plain.ask(ROTA)).error).toContain('the role "staff"');
    await change(plain.auth, { giveRoles: ["staff"] });
    await plain.closed;

    const staff = await openSocket(sam);
    expect(staff.auth).toMatchObject({ provider: "google", roles: ["staff"] });
    expect((await staff.ask(ROTA)).ok).toBe(true);
    expect((await staff.ask(JOIN)).op).toBe("channel.joined");
    for (let n = 0; n < 100; n++) staff.tell({ op: "mutation.run", name: "slow" });
    await expect.poll(sam.notes).toContain("slow");
    await change(staff.auth, { takeRoles: ["staff"] });
    await staff.closed;
    // Each of these writes has its turn after a call that was still waiting, if any is.
    await sam.write("first");
    for (const text of ["second", "third"]) await sam.write(text);
    expect((await sam.notes()).slice(-3)).toEqual(["first", "second", "third"]);
    const demoted = await openSocket(sam);
    expect((await demoted.ask(JOIN)).op).toBe("channel.refused");

    await change(staff.auth, { isBlocked: true });
    await demoted.closed;
    expect((await throughGoogle("1", "sam@example.com")).status).toBe(403);
    await change(staff.auth, { isBlocked: false });
    expect(await sam.who()).toBeUndefined();

    const back = await throughGoogle("1", "sam@example.com");
    await users("DELETE", `/${staff.auth.userId}`);
    expect(await back.who()).toBeUndefined();
    const anew = await throughGoogle("1", "sam@example.com");
    expect([await anew.notes(), await back.who()]).toEqual([[], undefined]);
  });

  it("tell only someone who has the password that an account is blocked", async () => {
    await change(await (await claimant("blocked@example.com")).who(), { isBlocked: true });
    expect((await visitor().signIn("blocked@example.com")).error.code).toBe("blocked");
    expect((await visitor().signIn("blocked@example.com", OTHER_PASSWORD)).error.code).toBe("wrong_password");
  });

  it("give an invitation's role to whoever proves the address, and then end its code", async () => {
    const email = "invited@example.com";
    const early = await claimant(email);
    const { issued } = await users("POST", "", { email, roles: ["staff"] });
    const late = await claimant(email, OTHER_PASSWORD);
    const unproved = await throughGoogle("2", email, false);
    for (const stranger of [early, late, unproved]) expect((await stranger.who()).roles).toEqual([]);
    const invited = await throughGoogle("3", email);
    expect([(await invited.who()).roles, await invited.notes()]).toEqual([["staff"], []]);
    expect((await visitor().ask("redeem", { code: issued.code, password: PASSWORD })).error.code).toBe("wrong_code");
  });
});

it("takes an invited account from whoever used its code, when Google vouches for someone else", async () => {
  const [planter, email] = [visitor(), "planted@example.com"];
  await planter.ask("redeem", { code: (await users("POST", "", { email })).issued.code, password: PASSWORD });
  const socket = await openSocket(planter);
  await socket.ask({ op: "query.subscribe", name: "rota" });
  expect((await (await throughGoogle("7", email)).who()).emailVerified).toBe(true);
  expect([await planter.who(), (await visitor().signIn(email)).status]).toEqual([undefined, 401]);
  await socket.closed;
});

it("keeps a Google user's ended session ended, once they have become the owner", async () => {
  const email = "founder@example.com";
  const stolen = await throughGoogle("8", email);
  await users("POST", `/${(await stolen.who()).userId}/sign-out`);
  await product.owner.json("PUT", `${project.path}/live/owner`, { email });
  expect((await (await throughGoogle("8", email)).who()).roles).toContain("owner");
  expect(await stolen.who()).toBeUndefined();
});

it("behind a proxy, counts tries by the address that the proxy adds, whatever the visitor sends", async () => {
  async function guess(n: number, seenAs: string) {
    const headers = { "cf-connecting-ip": `10.9.0.${n}`, "x-forwarded-for": `10.9.1.${n}, ${seenAs}` };
    const body = JSON.stringify({ action: "signIn", email: "guessed@example.com", password: PASSWORD });
    return (await fetch(`${url}__lakebed/auth/account`, { method: "POST", headers, body })).status;
  }
  for (let n = 0; n < 10; n++) await guess(n, `192.0.2.1:${5000 + n}`);
  expect([await guess(10, "192.0.2.1"), await guess(10, "192.0.2.2")]).toEqual([429, 401]);
});

describe("once there is a mail server", () => {
  let [stranger, forgetful, keeper, twice, regular, resetCode] = [];
  beforeAll(async () => {
    stranger = await claimant("victim@example.com");
    forgetful = await claimant("forgetful@example.com");
    keeper = await claimant("keeper@example.com");
    twice = await claimant("twice@example.com");
    regular = await claimant("regular@example.com");
    resetCode = (await users("POST", `/${(await keeper.who()).userId}/reset`)).code;
    await product.crashAndRestart(mailpit.settings);
  }, 120_000);

  it("has kept sessions, counts of tries and the owner's codes through a crash", async () => {
    expect((await keeper.session()).signIn.methods).toEqual({ email: true, codes: true, google: true });
    expect((await visitor("192.0.2.1").signIn("guessed@example.com")).status).toBe(429);
    const redeem = { code: resetCode.toLowerCase(), password: OTHER_PASSWORD };
    const { auth } = await keeper.ask("redeem", redeem);
    expect(auth.emailVerified).toBe(false);
    expect((await visitor().ask("redeem", redeem)).error.code).toBe("wrong_code");

    await keeper.ask("enterCode", await mailed(auth.email, () => keeper.ask("sendOwnCode", { purpose: "verify" })));
    expect(await keeper.who()).toEqual({ ...auth, emailVerified: true });
  });

  it("keeps an address's holder apart from a stranger who signed up with it first", async () => {
    const victim = await withCode("victim@example.com", "leave");
    await victim.write("private");
    const atGoogle = await throughGoogle("4", "Victim@example.com");
    expect([await victim.notes(), await atGoogle.notes()]).toEqual([["private"], ["private"]]);
    expect((await atGoogle.who()).provider).toBe("google");
    await stranger.signIn("victim@example.com");
    expect([(await stranger.who()).emailVerified, await stranger.notes()]).toEqual([
      false,
      ["claimed victim@example.com"],
    ]);
    expect(await (await throughGoogle("5", "victim@example.com", false)).notes()).toEqual([]);
  });

  it("lets someone who signed up before it take their account back with a code", async () => {
    const back = await withCode("regular@example.com", "take");
    expect([await back.notes(), await regular.who()]).toEqual([["claimed regular@example.com"], undefined]);
    expect((await visitor().signIn("regular@example.com")).error.code).toBe("wrong_password");
  });

  it("resets an unverified account for whoever gets its mail", async () => {
    const [browser, email] = [visitor(), "forgetful@example.com"];
    const answer = await mailed(email, () => browser.ask("sendCode", { email, purpose: "reset" }));
    await browser.ask("reset", { ...answer, password: OTHER_PASSWORD });
    expect([await browser.notes(), await forgetful.who()]).toEqual([[`claimed ${email}`], undefined]);
  });

  it("makes one account of two, for someone who has both the password and the mail", async () => {
    const email = "twice@example.com";
    const atGoogle = await throughGoogle("6", email);
    await atGoogle.write("through Google");
    const answer = await mailed(email, () => twice.ask("sendOwnCode", { purpose: "verify" }));
    expect((await atGoogle.ask("enterCode", answer)).status).toBe(401);
    await twice.ask("enterCode", answer);
    expect(await atGoogle.notes()).toEqual([`claimed ${email}`, "through Google"]);
    expect((await visitor().signIn(email)).auth.userId).toBe((await atGoogle.who()).userId);
  });

  it("stores no password or owner's code, and shows the project no emailed one", async () => {
    const email = "reader@example.com";
    const { code, challenge } = await mailed(email, () => visitor().signUp(email));
    const shown = (await project.run("mail --live --json")) + (await project.run("logs --live")) + product.output();
    expect(shown).toContain(email);
    expect(shown).not.toContain(code);
    const stored = globSync(join(product.dataDir, "**/*.sqlite*"))
      .map((path) => readFileSync(path, "latin1"))
      .join();
    expect(stored).toContain("scrypt-rounds:16384:8:5:");
    for (const secret of [PASSWORD, OTHER_PASSWORD, challenge, resetCode, resetCode.replaceAll("-", "")])
      expect(stored.includes(secret)).toBe(false);
  });
});

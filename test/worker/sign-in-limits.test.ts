// A hash takes 150 ms, so most tests make one try, and then raise its counts in the store to just under a limit.
import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { browserAt, codeIn, lastMailOf, memberFiles, OTHER_PASSWORD, PASSWORD } from "../support/members.ts";
import { liveOf } from "../support/socket.ts";
import { anonymous, owner } from "../support/worker.ts";

const [MINUTE, DAY] = [60_000, 86_400_000];
let app: Awaited<ReturnType<typeof liveOf>>;
let previewUrl: string;

const live = (network?: string) => browserAt(anonymous, app.url, network);
const preview = (network?: string) => browserAt(anonymous, previewUrl, network);
const later = (ms: number) => vi.setSystemTime(Date.now() + ms);
const send = (browser, email: string) => browser.ask("sendCode", { email, purpose: "signIn" });

const inStore = (kind: "live" | "preview", query: string) =>
  runInDurableObject(env.APP_HOSTS.getByName(`${kind}:${app.project.id}`), (_, { storage }) =>
    storage.sql.exec(query).toArray(),
  );
const asIfTried = (times: number, kind: "live" | "preview" = "live") =>
  inStore(kind, `UPDATE app_tries SET count = ${times}`);
const upTo = (count: number) =>
  `WITH RECURSIVE each(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM each WHERE n < ${count})`;

async function statuses(count: number, ask: (n: number) => Promise<{ status: number }>) {
  const seen = [];
  for (let n = 0; n < count; n++) seen.push((await ask(n)).status);
  return seen;
}
const allBut = (count: number, status: number) => [...Array(count).fill(status), 429];

beforeAll(async () => {
  app = await liveOf(memberFiles());
  await app.project.run("build");
  ({ previewUrl } = await app.project.detail());
});
afterEach(async () => {
  vi.useRealTimers();
  for (const kind of ["live", "preview"] as const) await inStore(kind, "DELETE FROM app_tries");
});

describe("passwords", () => {
  it("of one address are tried 10 times from one network in 15 minutes, and others go on", async () => {
    await live("2001:db8::1").signUp("olga@example.test");
    await asIfTried(9);
    const guess = (n: number) => live(`2001:db8::${n + 2}`).signIn("olga@example.test", `wrong guess ${n}`);
    expect(await statuses(2, guess)).toEqual([401, 429]);
    expect((await live("2001:db8::99").signUp("olga@example.test")).error.message).toContain("15 minutes");
    expect((await live("2001:db8:0:1::1").signIn("olga@example.test")).status).toBe(200);
    later(15 * MINUTE);
    expect((await guess(0)).status).toBe(401);
  });

  it("are tried 10 times from an account's sessions", async () => {
    const pat = live();
    await pat.signUp("pat@example.test");
    const guess = () => Object.assign(live(), { token: pat.token }).ask("deleteAccount", { proof: { password: "no" } });
    await guess();
    await asIfTried(9);
    expect(await statuses(2, guess)).toEqual([401, 429]);
  });

  it("of one address are tried 50 times by strangers, and its owner still comes in from home", async () => {
    const [home, stranger, email] = [live(), live(), "quinn@example.test"];
    await home.signUp(email);
    await stranger.signUp(email, OTHER_PASSWORD);
    await asIfTried(49);
    await inStore("live", `DELETE FROM app_tries WHERE ends_at < ${Date.now() + 30 * MINUTE}`);
    expect(await statuses(2, () => live().signIn(email, "a wrong guess"))).toEqual([401, 429]);
    expect((await stranger.signIn(email)).status).toBe(429);
    expect((await home.signIn(email)).status).toBe(200);
    later(60 * MINUTE);
    expect((await live().signIn(email)).status).toBe(200);
  });

  it("are tried 150 times from one network", async () => {
    const browser = live();
    await browser.signIn("first@example.test");
    await asIfTried(149);
    expect(await statuses(2, (n) => browser.signIn(`user${n}@example.test`))).toEqual([401, 429]);
  });

  it("of one network wait their turn, and another network's goes between them", async () => {
    const order: string[] = [];
    const signUp = (name: string, network?: string) =>
      live(network)
        .signUp(`${name}@example.test`)
        .finally(() => order.push(name));
    const pupils = [1, 2, 3, 4, 5, 6].map((n) => signUp(`pupil${n}`, "192.0.2.6"));
    await Promise.race(pupils);
    const replies = await Promise.all([signUp("elsewhere"), ...pupils]);
    expect(replies.map(({ status }) => status)).toEqual(Array(7).fill(200));
    expect(order.at(-1)).not.toBe("elsewhere");
  });

  it("wait up to 50 at a time, and up to 64 from networks that have none waiting", { tags: ["slow"] }, async () => {
    const crowd = (count: number, network?: string) =>
      Array.from({ length: count }, (_, n) => live(network).signIn(`crowd${n}@example.test`));
    const tally = async (replies) => (await Promise.all(replies)).map(({ status }) => status).sort();
    const together = crowd(60, "192.0.2.50");
    await Promise.race(together);
    const [many, one] = await Promise.all([tally(crowd(24)), tally(together)]);
    expect([one[49], one.at(-1), many[9], many.at(-1)]).toEqual([401, 503, 401, 503]);
  });
});

describe("codes", () => {
  it("go to one address 5 times from one network and 20 times in all, and still go home", async () => {
    const [one, home, email] = [preview(), preview(), "sam@example.test"];
    const { challenge } = await send(home, email);
    await home.ask("enterCode", { challenge, code: codeIn((await lastMailOf(owner, app.project, email)).text) });
    expect(await statuses(6, () => send(one, email))).toEqual(allBut(5, 200));
    expect(await statuses(15, () => send(preview(), email))).toEqual(allBut(14, 200));
    expect((await send(home, email)).status).toBe(200);
  });

  it("are asked for by one network 100 times an hour, and 200 times a day", async () => {
    const school = preview();
    const next = (n: number) => send(school, `to${n}@example.test`);
    await next(9);
    await asIfTried(99, "preview");
    expect(await statuses(2, next)).toEqual([200, 429]);
    later(60 * MINUTE);
    await asIfTried(199, "preview");
    expect(await statuses(2, next)).toEqual([200, 429]);
    expect((await next(2)).error.message).toContain("23 hours");
  });

  it.each([
    ["an invitation", 6.9, 200],
    ["an invitation", 7.1, 401],
    ["a reset", 0.9, 200],
    ["a reset", 1.1, 401],
  ])("judges the owner's code for %s after %d days", async (kind, days, status) => {
    const [users, email] = [`${app.project.path}/apps/live/users`, `after${days}@example.test`];
    const { code } =
      kind === "a reset"
        ? await owner.json("POST", `${users}/${(await live().signUp(email)).auth.userId}/reset`)
        : (await owner.json("POST", users, { email })).issued;
    later(days * DAY);
    expect((await live().ask("redeem", { code, password: OTHER_PASSWORD })).status).toBe(status);
  });
});

describe("an app keeps at most", () => {
  const users = () => `${app.project.path}/apps/live/users`;

  it("10,000 unused codes, which leave room as they expire", async () => {
    await inStore("preview", "DELETE FROM app_codes");
    const rows = `SELECT 'app', n, '', '', NULL, '', 0, ${Date.now() + 10 * MINUTE} FROM each`;
    await inStore("preview", `${upTo(9999)} INSERT INTO app_codes ${rows}`);
    expect(await statuses(2, () => send(preview(), "tia@example.test"))).toEqual([200, 503]);
    later(10 * MINUTE);
    expect((await send(preview(), "tia@example.test")).status).toBe(200);
  });

  it("100,000 counts of tries, the newest", async () => {
    const rows = `SELECT n, 'app', n, 1, ${Date.now() + DAY} FROM each`;
    await inStore("live", `${upTo(100_000)} INSERT INTO app_tries ${rows}`);
    expect((await live().signIn("uma@example.test")).status).toBe(401);
    expect(await inStore("live", "SELECT count(*) AS count, min(num) AS first FROM app_tries")).toEqual([
      { count: 100_000, first: 4 },
    ]);
  });

  it("100,000 accounts, who still sign in, as the owner does", async () => {
    const { total } = await owner.json("GET", users());
    await inStore(
      "live",
      `${upTo(99_999 - total)} INSERT INTO app_users (space, id, state, stamp, is_verified, name, roles, networks, created_at)
        SELECT 'app', n, 'active', '', 0, '', '[]', '[]', n FROM each`,
    );
    expect((await live().signUp("last@example.test")).status).toBe(200);
    expect((await live().signUp("late@example.test")).error.message).toContain("100,000 accounts");
    expect((await live().signIn("last@example.test")).status).toBe(200);
    await app.call("PUT", "/owner", { email: "boss@example.test", password: PASSWORD });
    expect((await live().signIn("boss@example.test")).auth.roles).toContain("owner");
  });
});

import { evictDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { afterEach, beforeAll, expect, it, vi } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { liveOf } from "../support/socket.ts";
import { anonymous, owner } from "../support/worker.ts";

const FILES = capsuleFiles(`queries: { mine: query((ctx) => ctx.auth.requireSignedIn().userId) },
  mutations: { fail: mutation((ctx, text: string) => { throw new Error(text.replace("KEY", ctx.env.KEY ?? "")); }) }`);

let live: Awaited<ReturnType<typeof liveOf>>;
beforeAll(async () => {
  live = await liveOf(FILES);
});
afterEach(() => vi.restoreAllMocks());

const activity = () => live.call("GET", "/activity");
const fail = (text: string) => live.socket.mutation("fail", text).catch(() => {});

/** What a page asks as it opens, whether the server has rendered it, cached it or neither. */
async function askSession(body: object = { opening: { stays: true, asked: [] } }) {
  await (await anonymous(`${live.url}__lakebed/auth/session`, { method: "POST", body: JSON.stringify(body) })).text();
}

it("counts pages that open and errors that visitors meet, and nothing of a deploy's", async () => {
  const { days, errors } = await activity();
  expect([days.length, days.at(-1), errors]).toEqual([
    30,
    { day: new Date().toISOString().slice(0, 10), visits: 0, errors: 0 },
    [],
  ]);
  for (let n = 0; n < 3; n++) await askSession();
  await askSession({ onlyAsks: true });
  for (const text of ["Twice", "Twice"]) await fail(text);
  expect((await activity()).days.at(-1)).toMatchObject({ visits: 3, errors: 2 });
  await evictDurableObject(env.APP_HOSTS.getByName(`live:${live.project.id}`));
  await askSession();
  const later = await activity();
  expect(later.days.at(-1)).toMatchObject({ visits: 4, errors: 2 });
  expect(later.errors).toMatchObject([{ message: expect.stringMatching(/^server\/index.ts:.*Twice$/), count: 2 }]);
  expect((await anonymous(`${live.project.path}/live/activity`)).status).toBe(401);
});

it("keeps no secret and no email address of an error, and only the newest few, cut short", async () => {
  await owner.json("PUT", `${live.project.path}/secrets/KEY`, { value: "open-sesame-1234" });
  await fail("Sent KEY for ana@mail.example");
  expect((await activity()).errors[0].message).toMatch(/Sent \[redacted\] for \[email\]$/);
  for (let n = 0; n < 25; n++) await fail(`${n} ${"x".repeat(3000)}`);
  const { errors } = await activity();
  expect(errors.map(({ message }) => message.length)).toEqual(Array(20).fill(1000));
});

it("moves on by the day, and forgets after thirty", async () => {
  const now = Date.now();
  const after = (days: number) => {
    vi.spyOn(Date, "now").mockReturnValue(now + days * 24 * 60 * 60 * 1000);
    return activity();
  };
  expect((await after(29)).days[0].visits).toBe(4);
  const { days, errors } = await after(30);
  expect([days.filter(({ visits }) => visits > 0), errors]).toEqual([[], []]);
});

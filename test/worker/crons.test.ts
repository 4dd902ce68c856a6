// These stop the clock of the isolate that the product runs in, years from now.
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { jobsOf, notesApp } from "../support/jobs.ts";
import { liveOf, previewOf } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

const noting = (schedule: string, timeZone = "UTC") =>
  notesApp(`crons: { tick: cron("${schedule}", { timeZone: "${timeZone}" }, async (ctx) => {
    await fetch("https://other.test/");
    await ctx.transaction((tx) => tx.db.notes.insert({ text: new Date(ctx.job.at).toISOString().slice(5, 16) }));
  }) }`);

let app: Awaited<ReturnType<typeof liveOf>>;
let jobs: ReturnType<typeof jobsOf>;
const site = { isSlow: false, isDown: false };
const network = vi.spyOn(globalThis, "fetch").mockImplementation(async () => {
  while (site.isSlow) await scheduler.wait(5);
  if (site.isDown) throw new Error("Down");
  return new Response();
});
const allow = (project) => owner.json("PUT", `${project.path}/allowed-hosts`, { hosts: ["other.test"] });

/** Deploys a schedule at a time, and gives a function for the runs since. */
async function deployAt(time: string, schedule: string, timeZone?: string) {
  vi.setSystemTime(time);
  expect((await app.redeploy(noting(schedule, timeZone), { force: true })).ok).toBe(true);
  await jobs.settled();
  const before = (await jobs.notes()).length;
  return async () => (await jobs.notes()).slice(before);
}

beforeAll(async () => {
  vi.setSystemTime("2040-01-01T00:00Z");
  app = await liveOf(noting("0 0 31 12 *"));
  jobs = jobsOf(app.project);
  await allow(app.project);
});
afterAll(() => {
  vi.useRealTimers();
  network.mockRestore();
});

// Lisbon's clocks skip 01:00 to 02:00 on the last Sunday of March, and have that hour twice on the last of October.
it.each([
  ["an evening", "2040-03-24T00:00Z", "0 18 * * *", ["03-24T18:00", "03-25T17:00", "03-26T17:00"]],
  ["a time that is skipped", "2041-03-30T00:00Z", "30 1 * * *", ["03-30T01:30", "03-31T01:00", "04-01T00:30"]],
  ["a time that comes twice", "2041-10-26T00:00Z", "30 01 * * *", ["10-26T00:30", "10-27T00:30", "10-28T01:30"]],
  ["each hour", "2042-10-25T23:30Z", "0 * * * *", ["10-26T00:00", "10-26T01:00", "10-26T02:00"]],
])("follows daylight saving for %s", async (_, from, schedule, expected) => {
  const runs = await deployAt(from, schedule, "Europe/Lisbon");
  for (const _ of expected) await jobs.ringAt((await jobs.list()).handlers[0].nextAt);
  expect(await runs()).toEqual(expected);
});

it("runs once after downtime, and not before its time", async () => {
  const runs = await deployAt("2043-01-01T00:00Z", "0 9 * * *");
  await jobs.ringAt("2043-01-01T08:59:59Z");
  expect(await runs()).toEqual([]);
  const { handlers } = await jobs.ringAt("2043-01-09T12:00Z");
  expect(await runs()).toEqual(["01-01T09:00"]);
  expect(handlers).toMatchObject([
    { kind: "cron", nextAt: "2043-01-10T09:00:00.000Z", last: { at: "2043-01-09T12:00:00.000Z" } },
  ]);
});

it("does not overlap itself", async () => {
  const runs = await deployAt("2044-01-01T00:00Z", "* * * * *");
  site.isSlow = true;
  const rings = [jobs.ringAt("2044-01-01T00:01Z")];
  await expect.poll(async () => (await jobs.list()).handlers[0].running).toBe(1);
  rings.push(jobs.ringAt("2044-01-01T00:02Z"));
  await expect
    .poll(async () => (await jobs.list()).handlers[0])
    .toMatchObject({ queued: 0, nextAt: "2044-01-01T00:03:00.000Z" });
  await expect(jobs.call("POST", "/crons/tick/run")).rejects.toThrow("It is running now");
  site.isSlow = false;
  await Promise.all(rings);
  expect(await runs()).toEqual(["01-01T00:01"]);
});

it("keeps to its schedule while it fails, and keeps only its latest failed run", async () => {
  const runs = await deployAt("2045-01-01T00:00Z", "*/1 * * * *");
  site.isDown = true;
  for (const minute of [1, 2, 3]) await jobs.ringAt(`2045-01-01T00:0${minute}Z`);
  expect((await jobs.list()).jobs.map(({ state }) => state)).toEqual(["failed", "queued"]);
  site.isDown = false;
  await jobs.ringAt("2045-01-01T00:03:02Z");
  expect(await jobs.call("POST", "/jobs/retry", {})).toEqual({ count: 1 });
  await jobs.settled();
  expect(await runs()).toEqual(["01-01T00:03", "01-01T00:02"]);
});

it("runs in Preview only on request", async () => {
  const { project } = await previewOf(noting("* * * * *"));
  await allow(project);
  const preview = jobsOf(project, "preview");
  expect((await preview.ringAt("2046-01-01T00:00Z")).handlers[0]).not.toHaveProperty("nextAt");
  await preview.call("POST", "/crons/tick/run");
  await preview.settled();
  expect(await preview.notes()).toEqual(["01-01T00:00"]);
  await expect(preview.call("POST", "/crons/toString/run")).rejects.toThrow("404");
});

it.each([
  ["0 0 0 * * *", "UTC", "five fields"],
  ["61 * * * *", "UTC", "minute"],
  ["0 0 30 2 *", "UTC", "never comes"],
  ["0 0 * * *", "Lisbon", '"Lisbon" is no time zone'],
])("names what is wrong with the schedule %s in %s", async (schedule, timeZone, message) => {
  await app.project.write(noting(schedule, timeZone));
  expect((await app.project.exec("build")).stdout).toMatch(
    new RegExp(`^server/index.ts:5:.*crons.tick: .*${message}`, "m"),
  );
});

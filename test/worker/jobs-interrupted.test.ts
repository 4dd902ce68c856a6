// Jobs whose app changes under them. These stop the clock of the isolate that the product runs in, years from now.
import { runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { afterAll, beforeAll, beforeEach, expect, it, vi } from "vitest";
import { appHostName, versionHostName } from "../../src/protocol/objects.ts";
import { jobsOf, notesApp } from "../support/jobs.ts";
import { connect, liveOf } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

const BODY = `
  // public: a test
  mutations: { add: mutation((ctx, name: string, args: unknown[], at?: number) => ctx.jobs.add(name, args, { at })) },
  jobs: {
    send: job(async (ctx) => {
      await fetch("https://other.test/");
      await ctx.transaction((tx) => tx.db.notes.insert({ text: "try " + ctx.job.attempt }));
    }, { tries: 1 }),
    loop: job((ctx) => ctx.transaction(async (tx) => {
      await tx.db.notes.insert({ text: "round" });
      await tx.jobs.add("loop", [], { at: Date.now() + 60_000 });
    })),
    fail: job((_, text: string) => { throw new Error("Refused " + text); }, { tries: 1 }),
  },`;

let app: Awaited<ReturnType<typeof liveOf>>;
let jobs: ReturnType<typeof jobsOf>;
const site = { isSlow: false, waiting: 0 };
const network = vi.spyOn(globalThis, "fetch").mockImplementation(async () => {
  site.waiting++;
  while (site.isSlow) await scheduler.wait(5);
  return new Response();
});

beforeAll(async () => {
  vi.setSystemTime("2040-01-01T00:00Z");
  app = await liveOf(notesApp(BODY));
  jobs = jobsOf(app.project);
  await owner.json("PUT", `${app.project.path}/allowed-hosts`, { hosts: ["other.test"] });
});
beforeEach(async () => {
  for (const state of ["queued", "failed"]) await jobs.call("POST", "/jobs/cancel", { state });
});
afterAll(() => {
  vi.useRealTimers();
  network.mockRestore();
});

const add = async (...args: unknown[]) => (await connect(app.url)).mutation("add", ...args);

async function whileSending(work: () => Promise<unknown>) {
  Object.assign(site, { isSlow: true, waiting: 0 });
  await add("send", []);
  await expect.poll(() => site.waiting).toBe(1);
  await work();
  site.isSlow = false;
  await jobs.settled();
}

it("tries a job again on the new release when a deploy stops its write, even on its last try", async () => {
  await whileSending(() => app.redeploy(notesApp(BODY, "more: string().optional()")));
  expect((await jobs.ringAt(Date.now() + 5000)).jobs).toEqual([]);
  expect(await jobs.notes()).toEqual(["try 2"]);
});

it("tells a job that a take-down has stopped that this is another attempt", async () => {
  await whileSending(() => app.call("DELETE", ""));
  await app.call("POST", "/releases/2/rollback", {});
  await jobs.call("POST", "/jobs/resume");
  await jobs.ringAt(Date.now() + 5000);
  expect((await jobs.notes()).slice(1)).toEqual(["try 2"]);
});

it("leaves no job running when a take-down meets its start", async () => {
  const host = env.APP_HOSTS.getByName(appHostName(app.project.id, "live"));
  for (let ticks = 0; ticks < 120; ticks += 4) {
    const id = await add("send", [], 9e12);
    site.isSlow = true;
    await runInDurableObject(host, async (object) => {
      const started = object.runJob(id).catch(() => {});
      for (let tick = 0; tick < ticks; tick++) await null;
      await Promise.all([object.takeDown(), started]);
    });
    await expect.poll(async () => [ticks, (await jobs.list()).jobs[0]?.state]).toEqual([ticks, "queued"]);
    site.isSlow = false;
    await jobs.call("DELETE", `/jobs/${id}`);
    await app.call("POST", "/releases/2/rollback", {});
    await jobs.call("POST", "/jobs/resume");
  }
});

it("shows no secret in a job's arguments, nor one that was set after it failed", async () => {
  const secret = "a-real-secret-that-is-long";
  await add("fail", [secret]);
  await add("fail", ["x".repeat(280) + secret], 9e12);
  await jobs.settled();
  await owner.json("PUT", `${app.project.path}/secrets/KEY`, { value: secret });
  const shown = await jobs.list();
  expect(shown.jobs[0].args).toBe('["[redacted]"]');
  expect(JSON.stringify(shown)).not.toContain("a-real-s");
});

it("runs a version's jobs only while a page shows that version", async () => {
  const { id } = await owner.json("POST", `${app.project.path}/versions`, {});
  const show = async () => {
    const { previewUrl: url } = await owner.json("POST", `${app.project.path}/versions/${id}/preview`, {});
    const [accountId] = url.split("/").slice(3);
    const host = env.APP_HOSTS.getByName(versionHostName(app.project.id, accountId));
    const queued = async () => (await host.jobs()).jobs.map(({ state }) => state);
    const socket = await connect(url);
    expect(await queued()).toEqual([]);
    await socket.query("notes");
    await socket.mutation("add", "loop", []);
    await expect.poll(() => socket.latest("notes")).toEqual(["round"]);
    async function nextMinute() {
      vi.setSystemTime(Date.now() + 60_000);
      await runDurableObjectAlarm(host);
    }
    return { socket, queued, nextMinute };
  };
  await app.project.run("build");
  (await show()).socket.close();
  const { socket, queued, nextMinute } = await show();
  await nextMinute();
  await expect.poll(() => socket.latest("notes")).toEqual(["round", "round"]);
  socket.close();
  await expect.poll(() => nextMinute().then(queued)).toEqual([]);
});

it("pauses the crons of a release that a restore brings back, and asks about the jobs that it drops", async () => {
  const withCron = notesApp('crons: { tick: cron("0 * * * *", () => {}) }', "old: string().optional()");
  const { project, call, redeploy, url } = await liveOf(withCron);
  const own = jobsOf(project);
  await own.call("POST", "/tables/notes", { values: { text: "kept", old: "kept" } });
  await redeploy(notesApp(""), { force: true, confirm: ["drop:notes.old"] });
  const [{ id }] = (await call("GET", "/backups")).backups;
  await call("POST", `/backups/${id}/restore`, { confirm: ["rollback:1"] });
  expect((await own.list()).pausedBy).toBe("restore");

  await redeploy(notesApp(BODY), { force: true, confirm: ["drop:notes.old"] });
  await (await connect(url)).mutation("add", "send", [], 9e12);
  const restore = (...confirm: string[]) =>
    owner.requestJson("POST", `${project.path}/live/backups/${id}/restore`, { confirm: ["rollback:1", ...confirm] });
  expect(await (await restore()).json()).toMatchObject({ confirmations: [{ id: "drop-job:send" }] });
  expect((await restore("drop-job:send")).status).toBe(200);
});

it("deletes a project while its job runs, and starts none after", async () => {
  Object.assign(site, { isSlow: true, waiting: 0 });
  await add("send", []);
  await add("send", [], Date.now() + 1000);
  await expect.poll(() => site.waiting).toBe(1);
  await owner.json("DELETE", app.project.path);
  site.isSlow = false;
  vi.setSystemTime(Date.now() + 60_000);
  expect(await runDurableObjectAlarm(env.APP_HOSTS.getByName(appHostName(app.project.id, "live")))).toBe(false);
  expect(site.waiting).toBe(1);
});

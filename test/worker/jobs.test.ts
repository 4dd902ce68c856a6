// These stop the clock of the isolate that the product runs in, years from now.
import { afterAll, beforeAll, beforeEach, expect, it, vi } from "vitest";
import { jobsOf, notesApp } from "../support/jobs.ts";
import { connect, liveOf, previewOf } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

const START = Date.UTC(2040, 0, 1);
const NOTE = "note: job((ctx, text: string) => ctx.transaction((tx) => tx.db.notes.insert({ text }))),";
const BODY = `
  mutations: {
    add: mutation((ctx, name: string, args: unknown[], at?: number) => ctx.jobs.add(name, args, { at })),
    cancel: mutation(async (ctx, id: string, fails?: boolean) => {
      const was = await ctx.jobs.cancel(id);
      if (fails) throw new Error("Undone");
      return was;
    }),
    undo: mutation(async (ctx) => { await ctx.jobs.add("note", ["undone"]); throw new Error("Undone"); }),
    many: mutation(async (ctx, name: string, count: number, at?: number) => {
      for (let n = 0; n < count; n++) void ctx.jobs.add(name, [], { at });
    }),
  },
  actions: { add: action((ctx, text: string) => ctx.jobs.add("note", [text])) },
  jobs: {
    ${NOTE}
    send: job(async (ctx) => {
      const made = await ctx.transaction(async (tx) => (await tx.db.notes.insert({ text: "once" })).id, { once: "make" });
      const response = await fetch("https://other.test/", { method: "POST", body: JSON.stringify({ ...ctx.job, made, user: ctx.auth.userId }) });
      if (!response.ok) throw new Error("Refused " + ctx.env.KEY);
    }),
    single: job(() => { throw new Error("No"); }, { tries: 1 }),
    loop: job((ctx, wait: number) => ctx.jobs.add("loop", [wait], { at: Date.now() + wait })),
    flood: job(async (ctx) => {
      for (;;) await ctx.transaction((tx) => Promise.all(Array.from({ length: 1000 }, () => tx.jobs.add("single", [], { at: 9e12 }))));
    }),
    twice: job(async (ctx) => { for (const n of [1, 2]) await ctx.transaction(() => n, { once: "same" }); }, { tries: 2 }),
    wait: job(() => fetch("https://other.test/wait")),
  },`;

let app: Awaited<ReturnType<typeof liveOf>>;
let jobs: ReturnType<typeof jobsOf>;
const network = vi.spyOn(globalThis, "fetch");
const add = (...args: unknown[]) => app.socket.mutation("add", ...args);
const handler = ({ handlers }, name: string) => handlers.find((each) => each.name === name);

beforeAll(async () => {
  vi.setSystemTime(START);
  app = await liveOf(notesApp(BODY));
  jobs = jobsOf(app.project);
  await owner.json("PUT", `${app.project.path}/allowed-hosts`, { hosts: ["other.test"] });
  await owner.json("PUT", `${app.project.path}/secrets/KEY`, { value: "a-real-secret" });
});
beforeEach(async () => {
  for (const state of ["queued", "failed"]) await jobs.call("POST", "/jobs/cancel", { state });
});
afterAll(() => {
  vi.useRealTimers();
  network.mockRestore();
});

it("runs a job once its transaction has committed, and never if that is undone", async () => {
  await expect(app.socket.mutation("undo")).rejects.toThrow("Undone");
  await add("note", ["from a mutation"]);
  await jobs.settled();
  await app.socket.action("add", "from an action");
  const overview = await jobs.settled();
  expect(await jobs.notes()).toEqual(["from a mutation", "from an action"]);
  expect(overview.jobs).toEqual([]);
  expect(handler(overview, "note").last).toEqual({ at: new Date().toISOString() });
  for (const call of ["mutation", "action", "query"])
    await expect(app.socket[call]("note", "x")).rejects.toThrow("There is no");
});

it("runs a job at its time, unless it is cancelled", async () => {
  const at = Date.now() + 60_000;
  const [kept, cancelled] = [await add("note", ["on time"], at), await add("note", ["cancelled"], at)];
  await expect(app.socket.mutation("cancel", kept, true)).rejects.toThrow("Undone");
  expect([await app.socket.mutation("cancel", cancelled), await app.socket.mutation("cancel", cancelled)]).toEqual([
    true,
    false,
  ]);
  expect(handler(await jobs.ringAt(at - 1), "note")).toMatchObject({ queued: 1, nextAt: new Date(at).toISOString() });
  await jobs.ringAt(at);
  expect((await jobs.notes()).slice(2)).toEqual(["on time"]);
});

it("retries with backoff under one key, then waits for a person, and repeats no transaction with once", async () => {
  const sent = [];
  let status = 500;
  network.mockImplementation(
    async (_, { body }) => new Response(String(sent.push(JSON.parse(String(body)))), { status }),
  );
  const at = Date.now();
  const id = await add("send", []);
  const waits = [];
  let [job] = (await jobs.settled()).jobs;
  while (job.state === "queued") {
    waits.push((Date.parse(job.at) - Date.now()) / 1000);
    [job] = (await jobs.ringAt(job.at)).jobs;
  }
  expect(waits).toEqual([2, 10, 60, 600, 3600]);
  expect(job).toMatchObject({
    id,
    state: "failed",
    tries: 6,
    error: expect.stringMatching(/^server\/index.ts:\d+:\d+: Refused \[redacted\]$/),
  });
  expect(sent).toEqual([1, 2, 3, 4, 5, 6].map((attempt) => ({ key: id, attempt, at, made: sent[0].made, user: null })));

  status = 200;
  await jobs.call("POST", `/jobs/${id}/run`);
  expect((await jobs.settled()).jobs).toEqual([]);
  expect([sent.at(-1).key, (await jobs.notes()).filter((text) => text === "once")]).toEqual([id, ["once"]]);
  await expect(jobs.call("POST", `/jobs/${id}/run`)).rejects.toThrow("404");
});

it("fails a job that gives two transactions one name, on every try, and does not just skip the second", async () => {
  await add("twice", []);
  const failure = { error: expect.stringContaining('Two transactions have { once: "same" }') };
  expect((await jobs.settled()).jobs).toMatchObject([failure]);
  expect((await jobs.ringAt(Date.now() + 2000)).jobs).toMatchObject([{ ...failure, state: "failed" }]);
});

it("retries and cancels all of one job's at once", async () => {
  await app.socket.mutation("many", "single", 3);
  await add("note", ["later"], Date.now() + 1000);
  expect(handler(await jobs.settled(), "single")).toMatchObject({
    failed: 3,
    last: { error: expect.stringContaining("No") },
  });
  expect(await jobs.call("POST", "/jobs/retry", { name: "single" })).toEqual({ count: 3 });
  await jobs.settled();
  expect(await jobs.call("POST", "/jobs/cancel", { state: "failed" })).toEqual({ count: 3 });
  expect((await jobs.list()).jobs).toMatchObject([{ name: "note", args: '["later"]' }]);
});

it("runs four at once, while the app goes on answering", async () => {
  const gate = { isOpen: false };
  network.mockImplementation(async () => {
    while (!gate.isOpen) await scheduler.wait(5);
    return new Response();
  });
  await app.socket.mutation("many", "wait", 6);
  await expect.poll(async () => handler(await jobs.list(), "wait")).toMatchObject({ running: 4, queued: 2 });
  const running = (await jobs.list()).jobs[0].id;
  await expect(jobs.call("DELETE", `/jobs/${running}`)).rejects.toThrow("It is running now");
  expect(await app.socket.mutation("cancel", running)).toBe(false);
  gate.isOpen = true;
  expect((await jobs.settled()).jobs).toEqual([]);
});

it.each([
  [["nothing", []], 'There is no job "nothing". The capsule has note, send'],
  [["note", "text"], "as an array"],
  [["note", [], 60_000], "epoch milliseconds"],
  [["note", ["x".repeat(63_997)]], "at most 64,000 bytes"],
])("refuses a job that is wrong (%#)", async (args, message) => {
  await expect(add(...args)).rejects.toThrow(message);
});

it("adds a thousand jobs in one transaction, and none of a thousand and one", async () => {
  await expect(app.socket.mutation("many", "note", 1001, 9e12)).rejects.toThrow("at most 1,000 jobs");
  await app.socket.mutation("many", "note", 1000, 9e12);
  await add("note", ["x".repeat(63_996)], 9e12);
  expect(handler(await jobs.list(), "note").queued).toBe(1001);
});

it("stops a job that adds itself for ever, and not one that waits a minute", async () => {
  await add("loop", [0]);
  expect((await jobs.settled()).jobs).toMatchObject([
    { state: "failed", tries: 1, error: expect.stringContaining("1,000 times in a row") },
  ]);
  await jobs.call("POST", "/jobs/cancel", { state: "failed" });
  await add("loop", [60_000]);
  await jobs.settled();
  expect((await jobs.ringAt(Date.now() + 60_000)).jobs).toMatchObject([{ state: "queued", tries: 0 }]);
});

it("stops a job that adds others for ever", { tags: ["slow"] }, async () => {
  await add("flood", []);
  const overview = await jobs.settled();
  expect([handler(overview, "single").queued, overview.jobs[0].error]).toEqual([
    20_000,
    expect.stringContaining("20,000 jobs today"),
  ]);
});

it("keeps queued jobs through a deploy, and asks before one drops them", async () => {
  const at = Date.now() + 1000;
  const id = await add("note", ["outlives"], at);
  const without = notesApp(BODY.replace(NOTE, "").replaceAll(`"note"`, `"single"`));
  const { confirmations } = await app.redeploy(without);
  expect(confirmations).toEqual([{ id: "drop-job:note", message: expect.stringContaining("1 run of it is queued") }]);
  expect((await app.redeploy(without, { confirm: ["drop-job:note"] })).ok).toBe(true);
  const overview = await jobs.ringAt(at);
  expect([overview.jobs[0].error, handler(overview, "note").isDeclared]).toEqual([
    'The app no longer has the job "note"',
    false,
  ]);
  await app.call("POST", "/releases/1/rollback", {});
  await jobs.call("POST", `/jobs/${id}/run`);
  await jobs.settled();
  expect((await jobs.notes()).at(-1)).toBe("outlives");
});

it("holds jobs after a take-down and after an import, until a person resumes them", async () => {
  const bringBack = async () => {
    await app.call("DELETE", "");
    await app.call("POST", "/releases/1/rollback", {});
  };
  const reimport = async () => {
    const body = await (await owner.request(`${app.project.path}/live/data`)).text();
    await owner.json("PUT", `${app.project.path}/live/data`, JSON.parse(body));
  };
  for (const [cause, act] of Object.entries({
    "take-down": bringBack,
    import: reimport,
    person: () => jobs.call("POST", "/jobs/pause"),
  })) {
    const at = Date.now() + 1000;
    const id = await (await connect(app.url)).mutation("add", "note", [cause], at);
    await act();
    expect(await jobs.ringAt(at)).toMatchObject({ pausedBy: cause, jobs: [{ id, state: "queued" }] });
    await expect(jobs.call("POST", `/jobs/${id}/run`)).rejects.toThrow("paused");
    if (cause === "person") expect((await app.redeploy(notesApp(BODY))).text).toContain("are paused");
    await jobs.call("POST", "/jobs/resume");
    await jobs.settled();
    expect((await jobs.notes()).at(-1)).toBe(cause);
  }
});

it("runs a seed's jobs live, and in Preview only those of its users", async () => {
  const files = notesApp(`jobs: { ${NOTE} }, mutations: {
    seed: mutation(async (ctx) => { await ctx.db.notes.insert({ text: "seeded" }); await ctx.jobs.add("note", ["by seed"]); }),
    // public: a test
    add: mutation((ctx) => ctx.jobs.add("note", ["by a user"])) }`);
  const { project, socket } = await previewOf(files);
  await socket.mutation("add");
  await project.run("deploy");
  for (const [kind, second] of [
    ["preview", "by a user"],
    ["live", "by seed"],
  ]) {
    await jobsOf(project, kind).settled();
    expect(await jobsOf(project, kind).notes()).toEqual(["seeded", second]);
  }
});

it("fails a build that adds a job which the capsule lacks", async () => {
  await app.project.write(notesApp(`jobs: { ${NOTE} },\nmutations: { a: mutation((ctx) => ctx.jobs.add("ntoe")) }`));
  expect((await app.project.exec("build")).stdout).toContain(
    'server/index.ts:6:48: There is no job "ntoe". The capsule has note',
  );
});

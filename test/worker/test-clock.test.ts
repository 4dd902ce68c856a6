import { expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { PAGE_TEST, reminderFiles } from "../support/reminders.ts";
import { owner } from "../support/worker.ts";

const project = await owner.createProject({ files: reminderFiles() });

async function outcomes(tests: string, where = project) {
  if (where === project) await project.write(reminderFiles(tests));
  const { tests: results } = JSON.parse((await where.exec("tests --json")).stdout);
  return results.map(({ status, message }) => (status === "passed" ? status : `${status} ${message}`));
}

it("moves the time of handlers, rows, jobs, pages and the test, for one test", async () => {
  expect(await outcomes(PAGE_TEST)).toEqual(["passed", "passed"]);
  expect(await project.run("lint")).not.toMatch(/error/);
});

it("runs crons at their times across daylight saving, once after a jump, and on request", async () => {
  const tests = `const digests = async () => (await app.db.digests.withIndex("by_creation").collect()).map(({ at }) => at);
  it("advances", async () => {
    await app.clock.set(new Date("2031-03-29T00:00:00Z"));
    await app.clock.advance("2d");
    expect(await digests()).toEqual(["2031-03-29T18:00:00.000Z", "2031-03-30T17:00:00.000Z"]);
  });
  it("jumps", async () => {
    await app.clock.set("2001-01-01");
    await app.jobs.runDue();
    await app.clock.set("2001-01-09");
    expect(await digests()).toEqual([]);
    await app.jobs.runDue();
    await app.crons.run("evening");
    expect(await digests()).toEqual(Array(2).fill("2001-01-09T00:00:00.000Z"));
  });
  // @ts-expect-error
  it("knows the names", () => app.crons.run("morning"));`;
  expect(await outcomes(tests)).toEqual([
    ...["passed", "passed"],
    expect.stringContaining('There is no cron "morning"'),
  ]);
  expect(await project.run("lint")).not.toMatch(/error/);
});

it("runs 2,000 jobs and crons at once, and no more", { tags: ["slow"] }, async () => {
  const advancing = (days: number) =>
    `it("passes ${days} days", async () => { await app.clock.set("2031-01-01"); await app.clock.advance("${days}d"); });`;
  expect(await outcomes(advancing(2000) + advancing(2001))).toEqual([
    "passed",
    expect.stringContaining("at most 2000 jobs and crons at once, and evening was still due"),
  ]);
});

it("fails a test whose job fails, unless it expects that", async () => {
  const tests = `it("does not expect it, or await it", async () => { await ann.mutation("start", "crash"); app.jobs.runDue(); });
  it("expects it", async () => {
    await ann.mutation("start", "crash");
    await expect(app.jobs.runDue()).rejects.toThrow("No such teacher");
    expect(await app.jobs.failed()).toMatchObject([{ name: "crash", args: [], tries: 1 }]);
  });
  it("follows the tries", async () => {
    const mail = app.fakeFetch("mail.example", new Response("Down", { status: 503 }));
    await app.clock.set("2031-01-01");
    await ann.mutation("book", "Bo");
    await app.clock.advance("1h", { allowFailures: true });
    expect(await app.jobs.queued()).toMatchObject([{ tries: 1, error: expect.stringContaining("answered 503") }]);
    await app.clock.advance("1d", { allowFailures: true });
    expect([mail.calls.length, (await app.jobs.failed()).length, await app.jobs.queued()]).toEqual([3, 1, []]);
  });
  it("has no fake", async () => { await ann.mutation("book", "Bo"); await app.clock.advance("1h"); });
  it("goes back", () => app.clock.advance(-1));
  it("names no time", () => app.clock.set("soon"));
  describe("too early", () => { beforeAll(() => app.clock.set(0)); it("is told", () => {}); });`;
  expect(await outcomes(tests)).toEqual([
    expect.stringMatching(
      /^failed tests\/a.test.ts:5:\d+: The job crash failed: server\/index.ts:\d+.*No such teacher/,
    ),
    ...["passed", "passed"],
    expect.stringMatching(/^skipped Unchecked.*POST mail.example\/send/),
    expect.stringContaining("clock.advance takes milliseconds from 0 up"),
    expect.stringContaining("clock.set takes a Date"),
    expect.stringContaining("call it in the test or in beforeEach"),
  ]);
});

it("passes the guide's test of the guide's app with jobs", async () => {
  const other = await owner.createProject({ files: capsuleFiles("") });
  const [, server] = /^```ts \S+\n(.*?)^```/ms.exec(await other.run("cat /docs/jobs.md"));
  const [test] = /^ {4}it\(.*?^ {4}\}\);/ms.exec(await other.run("cat /docs/testing.md"));
  await other.write({ "server/index.ts": server, "tests/a.test.ts": reminderFiles(test)["tests/a.test.ts"] });
  expect(await outcomes("", other)).toEqual(["passed"]);
});

it("tells a lakebed/* app that the clock is not for it", async () => {
  const test = `import { createTestApp, it } from "capsule/testing"; it("sets", () => createTestApp().clock.set(0));`;
  const other = await owner.createProject({ files: capsuleFiles("", { "a.test.ts": test }) });
  expect(await outcomes("", other)).toEqual([
    expect.stringContaining('is for apps whose server imports "capsule/server"'),
  ]);
});

it("has browse run what is due after each step, and pass time", async () => {
  expect(await project.run("browse click walkIn")).toContain("Walk-in waits");
  expect(await project.run("browse click Book advance 59m")).toContain("Ann waits");
  expect(await project.run("browse fake mail.example '{}' click Book advance 1h")).toContain("Ann is reminded");
  expect(await project.run("browse click Book advance 1h")).toContain("POST mail.example/send was not faked");
  expect(await project.exec("browse click crash")).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/The job crash failed: .*No such teacher\n$/),
  });
  expect((await project.exec("browse advance soon")).stderr).toContain("advance takes a number with ms, s, m, h or d");
});

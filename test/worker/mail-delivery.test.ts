import { runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { afterAll, afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { DAY_MS } from "../../src/lib/durations.ts";
import { appHostName } from "../../src/protocol/objects.ts";
import { jobsOf } from "../support/jobs.ts";
import { mailFiles, mailOf } from "../support/mail-app.ts";
import { browserAt, codeIn } from "../support/members.ts";
import { useSmtpStandIn } from "../support/smtp-stand-in.ts";
import { connect, liveOf, tokenFor } from "../support/socket.ts";
import { anonymous, owner } from "../support/worker.ts";

const MORE = `auth: { email: true },
uploads: { canUpload: () => true, canRead: (_, file) => file.type === "text/plain" },
endpoints: { hook: endpoint({ method: "POST", path: "/hook" }, async (ctx, request) => json(await ctx.email.send(await request.json()) ?? 0)) },
jobs: {
  mail: job(async (ctx, messages: EmailMessage[], failures: number) => {
    for (const message of messages.slice(0, ctx.job.attempt + 1)) await ctx.email.send(message);
    await ctx.transaction(async (tx) => {
      await tx.email.send({ to: "last@example.com", subject: "Done", text: "Done" });
      if (ctx.job.attempt <= failures) throw new Error("Not yet");
    });
  }),
},
`;

const server = useSmtpStandIn({ MAIL_PER_DAY: "15" });
const { project, url } = await liveOf(mailFiles(MORE));
const [mail, jobs] = [mailOf(owner, project), jobsOf(project)];
const host = env.APP_HOSTS.getByName(appHostName(project.id, "live"));

const until = <T>(check: () => T) => vi.waitFor(check, { timeout: 30_000, interval: 10 });
const note = (to: string, more = {}) => ({ to: `${to}@example.com`, subject: "Hello", text: "Hello", ...more });
const notes = (count: number) => Array.from({ length: count }, (_, index) => note(`p${index}`));
const received = () => server.received.map(({ to }) => to.split("@")[0]);
const listed = (expected: object) => until(async () => expect(await mail.list()).toMatchObject(expected));

async function ringAt(time: number) {
  vi.setSystemTime(time);
  await runDurableObjectAlarm(host);
}

/** Goes on to the time that the app's alarm is set for. */
async function ringNext() {
  const alarmAt = () => runInDurableObject(host, (_, { storage }) => storage.getAlarm());
  await until(async () => expect(await alarmAt()).not.toBeNull());
  await ringAt(await alarmAt());
}

// The clock is years ahead, so an alarm rings only when a test rings it. Each test has a day of its own.
let noon = Date.parse("2040-01-01T12:00Z");
let socket: Awaited<ReturnType<typeof connect>>;
beforeEach(async () => {
  noon += 40 * DAY_MS;
  await ringAt(noon);
  socket = await connect(url);
});
afterEach(async () => {
  for (const state of ["waiting", "sent", "failed"]) await mail.call("POST", "/discard", { state });
});
afterAll(() => void vi.useRealTimers());

describe("a live app's mail", () => {
  it("waits at the day's cap, with an alarm set, and goes at midnight", async () => {
    const midnight = noon + DAY_MS / 2;
    await socket.mutation("send", ...notes(14));
    const hold = { cause: "cap", until: new Date(midnight).toISOString() };
    await listed({ counts: { sent: 12, waiting: 2 }, hold });
    await ringAt(midnight - 1000);
    expect([(await mail.list()).hold, received().length]).toMatchObject([hold, 12]);
    await ringNext();
    await listed({ counts: { sent: 14, waiting: 0 }, today: { used: 2 } });
    expect(received()).toHaveLength(14);
  });

  it("keeps its pace with a server that ends each session after two messages", async () => {
    server.perSession = 2;
    await socket.mutation("send", ...notes(10));
    for (let sent = 2; sent < 10; sent += 2) {
      const next = noon + sent * 1000;
      await until(async () => {
        const { counts, hold } = await mail.list();
        expect([counts.sent, Math.round((Date.parse(hold?.until) - next) / 1000)]).toEqual([sent, 0]);
      });
      await ringAt(Date.parse((await mail.list()).hold.until));
    }
    await listed({ counts: { sent: 10, waiting: 0 } });
  });

  it("is forgotten 30 days after it was sent or failed", async () => {
    server.isDown = true;
    await socket.mutation("send", note("failed"));
    await listed({ hold: { cause: "server" } });
    server.isDown = false;
    await ringAt(noon + 4 * DAY_MS);
    await socket.mutation("send", note("sent"));
    await listed({ counts: { sent: 1, failed: 1 } });
    vi.setSystemTime(noon + 34 * DAY_MS - 60_000);
    await socket.mutation("send", note("later"));
    await listed({ counts: { sent: 2, failed: 1 } });
    await ringAt(noon + 34 * DAY_MS - 1000);
    await ringNext();
    await listed({ counts: { sent: 1, failed: 0 }, messages: [{ to: { address: "later@example.com" } }] });
  });
});

describe("sign-in mail", () => {
  const signUp = (name: string) => browserAt(anonymous, url).signUp(`${name}@example.com`);
  const lastCode = () => codeIn(server.received.at(-1).text.split("\r\n\r\n").slice(1).join());

  it("has a fifth of the day's cap kept for it, is held back by no pause, and is shown to nobody", async () => {
    await socket.mutation("send", ...notes(13));
    await listed({ counts: { sent: 12, waiting: 1 }, hold: { cause: "cap" } });
    await jobs.call("POST", "/jobs/pause");
    for (const name of ["a", "b", "c", "d"]) await signUp(name);
    await listed({ counts: { sent: 15, waiting: 2 }, today: { used: 15 } });
    expect(received().slice(12)).toEqual(["a", "b", "c"]);
    await jobs.call("POST", "/jobs/resume");

    const [waiting, sent] = (await mail.list()).messages;
    const shown = [await mail.read(waiting.id), await mail.read(sent.id)];
    expect(shown.map(({ state, author, text, html }) => [state, author, text, html])).toEqual([
      ["waiting", "host", undefined, undefined],
      ["sent", "host", undefined, undefined],
    ]);
    expect((await owner.request(`${mail.path}/${waiting.id}/html`)).status).toBe(404);
    expect(lastCode()).toHaveLength(8);
    expect(await project.run(`mail --live --json; mail --live ${sent.id}; logs --live`)).not.toContain(lastCode());
  });

  it("goes ahead of the app's mail that was waiting before it", async () => {
    server.isDown = true;
    await socket.mutation("send", note("app"));
    await signUp("code");
    await listed({ hold: { cause: "server" } });
    server.isDown = false;
    await mail.call("POST", "/retry", { state: "waiting" });
    await until(() => expect(received()).toEqual(["code", "app"]));
  });

  it("gives way to a newer code, and expires with its own", async () => {
    server.isDown = true;
    await signUp("late");
    await listed({ hold: { cause: "server" } });
    await ringAt(noon + 3_600_000);
    await listed({ messages: [{ state: "failed", error: "It expired before it could be sent" }] });

    await signUp("twice");
    vi.setSystemTime(Date.now() + 120_000);
    const browser = browserAt(anonymous, url);
    const { challenge } = await browser.signUp("twice@example.com");
    await listed({ counts: { waiting: 1 }, hold: { cause: "server" } });
    server.isDown = false;
    await mail.call("POST", "/retry", { state: "waiting" });
    await listed({ counts: { waiting: 0, sent: 1, failed: 1 } });
    expect(received()).toEqual(["twice"]);
    expect(await browser.ask("enterCode", { challenge, code: lastCode() })).toMatchObject({ status: 200 });
  });
});

describe("a job", () => {
  it("sends nothing again on a later try, and all that it sends twice in one", async () => {
    const messages = [note("ann"), note("ann"), note("bob"), note("ann", { text: "More" })];
    await socket.mutation("later", "mail", messages, 2);
    await jobs.settled();
    for (const seconds of [10, 100]) await jobs.ringAt(noon + seconds * 1000);
    await listed({ counts: { sent: 5, waiting: 0 } });
    expect(received()).toEqual(["ann", "ann", "bob", "ann", "last"]);

    await socket.mutation("later", "mail", [note("ann")], 0);
    await until(() => expect(received().slice(5)).toEqual(["ann", "last"]));
  });

  it("sends past a mistyped address, as a list does, where a visitor who gives one is told", async () => {
    await expect(socket.mutation("send", note("josé"))).rejects.toThrow('"josé@example.com" is not an email address');
    await socket.mutation("send", { ...note(""), to: ["a..b@example.com", "listed@example.com"] });
    await socket.mutation("later", "mail", [note("josé"), note("next")], 0);
    await until(() => expect(received()).toEqual(["listed", "next", "last"]));
    expect(await project.run("logs --live")).toMatch(/a\.\.b@example.com. is not an email address.*josé@example.com/s);

    await socket.mutation("later", "mail", [{ ...note(""), to: "a-user-id" }], 0);
    const { jobs: left } = await jobs.settled();
    expect(left).toMatchObject([{ error: expect.stringContaining("is not an email address") }]);
    await jobs.call("DELETE", `/jobs/${left[0].id}`);
  });
});

it("holds mail after an import, in an app with no jobs, until a person resumes it", async () => {
  const { project, url, socket } = await liveOf(mailFiles());
  const mail = mailOf(owner, project);
  await socket.mutation("send", note("before"));
  await until(() => expect(received()).toEqual(["before"]));
  const body = await (await owner.request(`${project.path}/live/data`)).text();
  expect((await owner.request(`${project.path}/live/data`, { method: "PUT", body })).ok).toBe(true);
  await (await connect(url)).mutation("send", note("after"), note("discarded"));
  const { hold, messages } = await mail.list();
  expect([hold.cause, received()]).toEqual(["paused", ["before"]]);
  await mail.call("DELETE", `/${messages[0].id}`);
  await jobsOf(project).call("POST", "/jobs/resume");
  await until(async () => expect((await mail.list()).counts).toMatchObject({ sent: 2, waiting: 0 }));
  expect(received()).toEqual(["before", "after"]);
});

describe("an upload", () => {
  it("is attached only for a visitor who uploaded it or may download it, in their jobs too", async () => {
    const token = await tokenFor(url);
    async function attaching(type: string, query = "") {
      const headers = { "x-lakebed-token": token, "content-type": type, "content-length": "7" };
      const response = await anonymous(`${url}storage${query}`, { method: "POST", headers, body: "private" });
      return note("file", { attachments: [{ filename: "a", upload: (await response.json()).key }] });
    }
    const [ann, secret] = [await connect(url, token), await attaching("image/png")];
    const refusal = "A visitor attaches only what they may download";
    await expect(socket.mutation("send", secret)).rejects.toThrow(refusal);
    await expect(socket.action("each", secret)).rejects.toThrow(refusal);
    expect((await anonymous(`${url}hook`, { method: "POST", body: JSON.stringify(secret) })).ok).toBe(false);
    await socket.mutation("later", "mail", [secret], 0);
    expect((await jobs.settled()).jobs).toMatchObject([{ error: expect.stringContaining(refusal) }]);
    expect((await mail.list()).messages).toEqual([]);

    await ann.mutation("send", secret);
    await ann.mutation("later", "mail", [secret], 0);
    await socket.mutation("send", await attaching("text/plain"), await attaching("image/png", "?public=true"));
    await until(() => expect(received().sort()).toEqual(["file", "file", "file", "file", "last"]));
  });
});

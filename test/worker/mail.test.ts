import { runDurableObjectAlarm } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { afterEach, describe, expect, it, vi } from "vitest";
import { appHostName } from "../../src/protocol/objects.ts";
import { capsuleFiles } from "../support/capsules.ts";
import { INVITATION, mailFiles, mailOf } from "../support/mail-app.ts";
import { connect, liveOf } from "../support/socket.ts";
import { anonymous, owner } from "../support/worker.ts";

const { project, url, socket: live, call } = await liveOf(mailFiles());
const previewUrl = (await project.detail()).previewUrl;
const socket = await connect(previewUrl);
const [inbox, outbox] = [mailOf(owner, project, "preview"), mailOf(owner, project)];
const HELLO = { to: "ann@example.com", subject: "Hello", text: "Hello" };

const newest = async () => inbox.read((await inbox.list()).messages[0].id);
const subjects = async (mail = inbox, query = "") => (await mail.list(query)).messages.map(({ subject }) => subject);

afterEach(async () => {
  vi.useRealTimers();
  await inbox.call("POST", "/discard", { state: "captured" });
  for (const state of ["waiting", "failed"]) await outbox.call("POST", "/discard", { state });
});

describe("ctx.email.send", () => {
  it("commits with a mutation, an action's own call or a transaction, and not with a rollback", async () => {
    await socket.mutation("send", HELLO);
    await expect(socket.mutation("regret", HELLO)).rejects.toThrow("second thoughts");
    await expect(socket.mutation("send", HELLO, { ...HELLO, to: "nobody" })).rejects.toThrow("not an email address");
    await expect(socket.action("relay", "bob@example.com")).rejects.toThrow("No");
    expect(await subjects()).toEqual(["From tx", "From an action", "Hello"]);
    expect(await subjects(inbox, "?to=ANN@example.com")).toEqual(["Hello"]);
    expect(await socket.query("notes")).toHaveLength(1);
  });

  it("takes an empty list, an empty replyTo, and many calls at once from an action", async () => {
    await socket.mutation("send", { ...HELLO, to: [] }, { ...HELLO, replyTo: "" });
    await socket.action("each", ...Array(200).fill(HELLO));
    expect((await inbox.list()).counts.captured).toBe(201);
  });

  const file = (fields: object) => ({ attachments: [{ filename: "a.txt", ...fields }] });
  it.each([
    [{ to: undefined }, "to: Give an email address"],
    [{ to: "a@example.com, b@example.com" }, "Give several as an array"],
    [{ to: ["a@example.com", "a@example.com\r\nBcc: b@example.com"] }, "to[1]: "],
    [{ to: { address: "Ann <a@example.com>" } }, "is not an email address"],
    [{ to: "a@127.0.0.1" }, "is not an email address"],
    [{ replyTo: "a b@example.com" }, "replyTo: "],
    [{ subject: " \n" }, "subject: Give a subject"],
    [{ text: undefined, html: "<p>Hello" }, "text: Give the message as plain text"],
    [{ from: "bank@example.com" }, "A message has no from"],
    [file({}), "Give either content or upload"],
    [file({ content: 5 }), "Give text, a Uint8Array or an ArrayBuffer"],
    [file({ content: "", contentType: "text/plain\r\nX: y" }), "contentType: Give a type"],
    [file({ upload: "private/0" }), 'There is no upload "private/0"'],
  ])("refuses %j", async (fields, cause) => {
    await expect(socket.mutation("send", { ...HELLO, ...fields })).rejects.toThrow(cause);
  });

  const addresses = (count: number) => Array.from({ length: count }, (_, index) => `p${index}@example.com`);
  const sending = (fields: (size: number) => object) => (size: number) =>
    socket.mutation("send", { ...HELLO, ...fields(size) });
  it.each([
    ["recipients", 1000, sending((size) => ({ to: addresses(size) }))],
    ["a subject", 500, sending((size) => ({ subject: "s".repeat(size) }))],
    ["a name", 200, sending((size) => ({ to: `${"n".repeat(size)} <a@example.com>` }))],
    ["text", 250_000, sending((size) => ({ text: "t".repeat(size) }))],
    ["html", 250_000, sending((size) => ({ html: "h".repeat(size) }))],
    ["attachments", 10, sending((size) => ({ attachments: Array(size).fill({ filename: "a", content: "a" }) }))],
    ["attached bytes", 5 * 1024 * 1024, (size: number) => socket.mutation("attach", "a@example.com", size)],
    ["a transaction's messages", 1000, (size: number) => socket.mutation("many", size)],
    ["a transaction's bytes", 48, sending((size) => ({ to: addresses(size), text: "t".repeat(250_000) }))],
  ])("has a limit on %s", async (_, limit, send) => {
    await expect(send(limit + 1)).rejects.toThrow("at most");
    expect(await subjects()).toEqual([]);
    await send(limit);
  });

  it("keeps a copy of an upload, which downloads under its name", async () => {
    const { token } = await (
      await anonymous(`${previewUrl}__lakebed/auth/test-user`, { method: "POST", body: '{"name":"Ann"}' })
    ).json();
    const headers = { "content-type": "image/png", "x-lakebed-token": token, authorization: `Bearer ${token}` };
    const { key } = await (
      await anonymous(`${previewUrl}storage`, { method: "POST", headers, body: "picture" })
    ).json();
    await (await connect(previewUrl, token)).mutation("send", {
      ...HELLO,
      to: "ann@münchen.example",
      attachments: [{ filename: "../é.png", upload: key }],
    });
    expect((await anonymous(`${previewUrl}storage/${key}`, { method: "DELETE", headers })).ok).toBe(true);
    const { id, to, attachments } = await newest();
    expect([to.address, attachments]).toEqual([
      "ann@xn--mnchen-3ya.example",
      [{ filename: ".._é.png", contentType: "image/png", size: 7 }],
    ]);
    const response = await owner.request(`${inbox.path}/${id}/attachments/0`);
    expect([await response.text(), response.headers.get("content-disposition")]).toEqual([
      "picture",
      "attachment; filename*=UTF-8''.._%C3%A9.png",
    ]);
  });
});

describe("Preview's inbox", () => {
  it("keeps the latest 1,000, in pages, until its data is reset", async () => {
    await socket.mutation("send", HELLO);
    await socket.mutation("many", 1000);
    const { counts, messages, hasMore } = await inbox.list("?limit=999");
    expect([counts.captured, hasMore]).toEqual([1000, true]);
    expect(await inbox.list(`?before=${messages.at(-1).id}`)).toMatchObject({
      messages: [{ subject: "News" }],
      hasMore: false,
    });
    await owner.json("POST", `${project.path}/preview/reset`);
    expect(await subjects()).toEqual([]);
  });

  it("is read with `mail`, without the app's secrets", async () => {
    await owner.json("PUT", `${project.path}/secrets/KEY`, { value: "a-secret-value" });
    const attachments = [{ filename: "yoga.ics", content: INVITATION }];
    await socket.mutation("send", {
      ...HELLO,
      text: "It is a-secret-value",
      replyTo: "Bob <bob@example.com>",
      attachments,
    });
    const { id, at, text } = await newest();
    const line = `${id} ${at} captured to ann@example.com "Hello"\n`;
    expect([text, await project.run("mail")]).toEqual(["It is [redacted]", line]);
    expect(await project.run(`mail ${id}`)).toBe(
      `${line}reply to: Bob <bob@example.com>\nattached: yoga.ics (text/calendar; charset=utf-8, 204 bytes)\n\nIt is [redacted]\n`,
    );
    expect((await project.exec("mail 999999")).exitCode).not.toBe(0);
  });
});

describe("a live app with no server", () => {
  it("lets mail wait in view for 3 days, and then leaves it to a person", async () => {
    const ringAt = async (time: number) => {
      vi.setSystemTime(time);
      await runDurableObjectAlarm(env.APP_HOSTS.getByName(appHostName(project.id, "live")));
    };
    await live.mutation("send", HELLO);
    const [{ id, at }] = (await outbox.list()).messages;
    expect(await project.run("mail --live")).toMatch(/^1 waiting.*\nMail waits\. No mail server is set/);
    const deadline = Date.parse(at) + 3 * 86_400_000;
    await ringAt(deadline - 1);
    expect((await outbox.read(id)).state).toBe("waiting");
    await ringAt(deadline);
    await vi.waitFor(async () =>
      expect(await outbox.read(id)).toMatchObject({ state: "failed", error: "It was not sent in 3 days" }),
    );
    expect(await outbox.call("POST", "/retry", { state: "failed" })).toEqual({ count: 1 });
    expect(await outbox.read(id)).toMatchObject({ state: "waiting", text: "Hello" });
  });

  it("refuses mail once 10,000 wait", { tags: ["slow"] }, async () => {
    for (let times = 0; times < 10; times++) await live.mutation("many", 1000);
    await expect(live.mutation("send", HELLO)).rejects.toThrow("outbox is full");
  });

  it("pauses its mail after a take-down, though it has no jobs", async () => {
    await live.mutation("send", HELLO);
    await call("DELETE", "");
    await project.run("deploy");
    expect(await outbox.list()).toMatchObject({ pausedBy: "take-down", counts: { waiting: 1 } });
    await (await connect(url)).mutation("send", HELLO);
  });
});

describe("the checks", () => {
  const JOB = `jobs: { remind: job((ctx, to: string) => ctx.transaction((tx) => tx.email.send({ to, subject: "Soon", text: ctx.appUrl("/a") }))) },`;
  const TEST = `import { createTestApp, expect, it } from "capsule/testing";
import type capsule from "../server/index";
const app = createTestApp<typeof capsule>();
it("captures", async () => {
  const ann = app.user("Ann");
  const attachments = [{ filename: "a.csv", content: "é" }, { filename: "b.png", upload: await app.upload(ann, { size: 9 }) }];
  await ann.mutation("send", { to: ["Ann <ann@example.com>", "bob@example.com"], subject: "A\\nB", text: "Hi", attachments });
  expect(await app.mail.list()).toHaveLength(2);
  expect(await app.mail.list({ to: "ann@example.com" })).toMatchObject([
    { to: "ann@example.com", toName: "Ann", subject: "A B", attachments: [{ text: "é" }, { size: 9, contentType: "image/png" }] },
  ]);
});
it("refuses another's upload", async () => {
  const attachments = [{ filename: "b.png", upload: await app.upload(app.user("Ann")) }];
  const message = { to: "eve@example.com", subject: "Hi", text: "Hi", attachments };
  await expect(app.guest().mutation("send", message)).rejects.toThrow("only what they may download");
});
it("starts empty", async () => expect(await app.mail.list()).toEqual([]));`;

  it("give tests and browse inboxes of their own", async () => {
    await project.write({ ...mailFiles(JOB), "tests/mail.test.ts": TEST });
    expect(await project.run("lint && tests")).toContain("3 passed, 0 failed");
    expect(await project.run("browse click Greet")).toContain(
      'mail, captured and not sent:\n  to ann@example.com, "Welcome": "Hello, Ann"',
    );
    expect(await project.run("browse")).not.toContain("mail,");
    expect(await subjects()).toEqual([]);
  });

  it("tell a lakebed/* app that it has no ctx.email", async () => {
    await project.write(capsuleFiles("mutations: { send: mutation((ctx) => ctx.email.send({})) }"));
    expect((await project.exec("lint")).stdout).toContain("ctx.email is for apps that import capsule/*");
  });

  it("warn of a handler that mails a stranger's text to any address", async () => {
    const sending = (to: string, text: string) =>
      `mutation((ctx, email: string, message: string) => ctx.email.send({ to: ${to}, subject: "Hi", text: ${text} }))`;
    await project.write({
      "server/index.ts": `import { capsule, job, mutation } from "capsule/server";
export default capsule({
  mutations: {
    share: ${sending("email", "message")},
    later: mutation((ctx, email: string, message: string) => ctx.jobs.add("send", [email, message])),
    contact: ${sending('"owner@example.com"', "message")},
    thank: ${sending("email", '"Thank you, " + message.slice(0, 60)')},
  },
  jobs: { send: job((ctx, to: string, text: string) => ctx.email.send({ to, subject: "Hi", text })) },
});`,
    });
    const { relays, warnings } = JSON.parse(await project.run("privacy --json"));
    expect(relays.map(({ handler }) => handler)).toEqual(["share", "later"]);
    expect(warnings[0]).toContain("the mutation share lets a stranger mail their own text to any address");
  });
});

import { afterAll, afterEach, expect, it, vi } from "vitest";
import { connect } from "../../scripts/bench/socket.ts";
import { INVITATION, mailFiles, mailOf } from "../support/mail-app.ts";
import { MAIL_FROM, MAIL_PASSWORD, startMailpit } from "../support/mailpit.ts";
import { startProduct } from "../support/product.ts";

const NAME = 'Ana\'s "Estúdio", Lda';
const mailpit = await startMailpit();
const product = await startProduct(mailpit.settings);
afterAll(() => Promise.all([product.stop(), mailpit.stop()]));

const { owner } = product;
const project = await owner.createProject({ files: mailFiles("", NAME) });
const { url } = JSON.parse(await project.run("deploy --force --json"));
const mail = mailOf(owner, project);

afterEach(async () => {
  const shown = JSON.stringify([await mail.list(), await project.run("logs --live")]) + product.output();
  for (const spelling of [MAIL_PASSWORD, encodeURIComponent(MAIL_PASSWORD)]) expect(shown).not.toContain(spelling);
  expect(product.output()).not.toMatch(/error/i);
});

const until = <T>(check: () => Promise<T>) => vi.waitFor(check, { timeout: 40_000, interval: 50 });
const note = (to: string, subject = "Hello") => ({ to, subject, text: "Hello" });
const test = (to = "test@example.com") => owner.json("POST", `${project.path}/connections/mail/test`, { to });

const doctor = async () => (await owner.json("GET", "/v1/doctor")).findings.find(({ name }) => name === "mail");

async function mutate(name: string, args: unknown[], at = url) {
  const socket = await connect(at);
  await socket.must({ op: "mutation.run", name, args }).finally(socket.close);
}

/** What the server has for this address, once the outbox holds nothing more for it. */
async function delivered(to: string, server = mailpit) {
  await until(async () => expect((await mail.list(`?to=${to}&state=waiting`)).messages).toEqual([]));
  return server.messages(to);
}

it("sends through STARTTLS with a login, and text stays text in every header", async () => {
  const texts = [
    'Smith, "Jo" <evil@example.com>; \\ (x)',
    "=?utf-8?B?QmFuaw==?=",
    `João 山田 🙂 ${"é".repeat(150)}`,
    "Hi\r\nBcc: evil@example.com\r\n\r\nBody",
  ];
  const body = ".\r\n.\nMAIL FROM:<x@example.com>\n.hidden\nçà 🙂";
  for (const [index, text] of texts.entries()) {
    const address = `header${index}@example.com`;
    const replyTo = `${text} <visitor@example.com>`;
    const attachments = [{ filename: `${text.slice(0, 60)}.txt`, content: "olá" }];
    await mutate("send", [
      { to: { name: text, address }, replyTo, subject: text, text: body, html: "<b>é</b>", attachments },
    ]);
    const [message, ...others] = await delivered(address);
    const line = text.replace(/[\r\n]+/g, " ");
    const name = line.replaceAll("=?", "= ?");
    expect([message, others]).toMatchObject([
      {
        From: { Name: NAME, Address: MAIL_FROM },
        To: [{ Name: name, Address: address }],
        ReplyTo: [{ Name: name, Address: "visitor@example.com" }],
        Bcc: [],
        Subject: line,
        HTML: "<b>é</b>",
        Attachments: [
          {
            FileName: `${text
              .slice(0, 60)
              .replace(/[\r\n]+/g, " ")
              .replace(/[?\\]/g, "_")}.txt`,
          },
        ],
      },
      [],
    ]);
    expect(message.Text.replaceAll("\r", "")).toBe(body.replaceAll("\r", ""));
    expect(await mailpit.raw(message.ID)).toMatch(/^(?:[ -~\t]{0,998}\r\n)+$/);
  }
  expect(await mailpit.messages("evil@example.com")).toEqual([]);
});

it("attaches bytes, the largest file and an invitation", async () => {
  const largest = 5 * 1024 * 1024;
  await mutate("attach", ["files@example.com", 256]);
  await mutate("attach", ["files@example.com", largest]);
  await mutate("send", [
    { ...note("files@example.com"), attachments: [{ filename: "yoga.ics", content: INVITATION }] },
  ]);
  const messages = await delivered("files@example.com");
  const [small, large, invited] = await Promise.all(
    messages.map(({ ID, Attachments }) => mailpit.part(ID, Attachments[0].PartID)),
  );
  expect([...small]).toEqual([...Array(256).keys()]);
  expect(large.equals(Buffer.alloc(largest, 7))).toBe(true);
  expect(String(invited)).toBe(INVITATION.replaceAll("\n", "\r\n"));
  expect(await mailpit.raw(messages[2].ID)).toMatch(
    /multipart\/alternative.*text\/calendar; charset=utf-8; method=REQUEST/s,
  );
});

it("sends nothing from Preview or a rollback, and each of 120 recipients one message of their own", async () => {
  await project.run("build");
  await mutate("send", [note("preview@example.com")], product.origin + (await project.detail()).previewUrl);
  await expect(mutate("regret", [note("regret@example.com")])).rejects.toThrow("second thoughts");
  const before = (await mailpit.messages()).length;
  await mutate("many", [120]);
  await delivered("p119@example.com");
  const sent = (await mailpit.messages()).slice(before);
  expect(sent.map(({ To }) => To.map(({ Address }) => Address).join()).sort()).toEqual(
    Array.from({ length: 120 }, (_, index) => `p${index}@example.com`).sort(),
  );
  expect([await mailpit.messages("preview@example.com"), await mailpit.messages("regret@example.com")]).toEqual([
    [],
    [],
  ]);
});

it("fails a message that is refused for good, and sends those behind it", async () => {
  await mutate("send", [note("nobody@example.org"), note("behind@example.com")]);
  expect(await delivered("behind@example.com")).toHaveLength(1);
  const failed = { state: "failed", tries: 1, error: expect.stringMatching(/refused the recipient \(550/) };
  expect((await mail.list("?state=failed")).messages).toMatchObject([failed]);
  expect(await project.run("mail --live --state failed")).toMatch(/failed to nobody@example.org "Hello": .* \(550/);
  expect(await test("nobody@example.org")).toMatchObject({ ok: false, message: failed.error });
  expect(await mail.call("POST", "/discard", { state: "failed" })).toEqual({ count: 1 });
});

it("tries again by itself after a passing refusal, and on request after a lasting one", async () => {
  const stored = async (to: string) => (await mail.list(`?to=${to}`)).messages[0];
  await mailpit.refuse({ Recipient: 451 });
  await mutate("send", [note("later@example.com")]);
  await until(async () => expect((await stored("later@example.com")).error).toMatch(/for now \(451/));
  await mailpit.refuse();
  expect(await delivered("later@example.com")).toHaveLength(1);

  await mailpit.refuse({ Recipient: 552 });
  await mutate("send", [note("full@example.com")]);
  await until(async () => expect((await stored("full@example.com")).state).toBe("failed"));
  await mailpit.refuse();
  const { id } = await stored("full@example.com");
  await mail.call("POST", `/${id}/retry`);
  expect(await delivered("full@example.com")).toHaveLength(1);
  expect((await owner.requestJson("POST", `${mail.path}/${id}/retry`)).status).toBe(409);
});

it("blames no message for a sender that is refused", async () => {
  await mailpit.refuse({ Sender: 550 });
  await mutate("send", [note("sender@example.com")]);
  await until(async () => expect((await mail.list()).hold?.message).toContain(`take mail from ${MAIL_FROM} (550`));
  await mailpit.refuse();
  await mail.call("POST", "/retry", { state: "waiting" });
  expect(await delivered("sender@example.com")).toHaveLength(1);
});

it("keeps mail through a server that is down and a kill, and then sends it unasked", async () => {
  await mailpit.down();
  await mutate("send", [note("down@example.com")]);
  await until(async () => expect((await mail.list()).hold).toMatchObject({ cause: "server" }));
  expect((await test()).message).toContain(`No connection could be made to localhost:${mailpit.port}`);
  expect(await project.run("logs --live")).toContain("Mail is waiting: No connection");
  await mutate("send", [note("down@example.com", "Just before the kill")]);
  await product.crashAndRestart({}, mailpit.up);
  // Only the alarm can wake the app, since nothing here asks it anything.
  await until(async () => expect(await mailpit.messages("down@example.com")).toHaveLength(2));
  await delivered("down@example.com");
  await until(async () => expect((await mail.list()).hold).toBeUndefined());
});

it("lets mail wait through settings that cannot work, says what is wrong, and sends it through smtps", async () => {
  const [smtps, plain] = await Promise.all([startMailpit("smtps"), startMailpit("none")]);
  const wrong = `${MAIL_PASSWORD}!`;
  const cases: [settings: object, cause: RegExp][] = [
    [{ SMTP_URL: "" }, /No mail server is set/],
    [{ SMTP_URL: mailpit.urlWith(wrong) }, /did not accept the user and password in SMTP_URL \(535/],
    [{ NODE_EXTRA_CA_CERTS: smtps.settings.NODE_EXTRA_CA_CERTS }, /TLS with localhost.* failed.*Its certificate/],
    [{ SMTP_URL: smtps.urlWith() }, /No TLS connection could be made.*Its certificate/],
    // Its certificate is trusted, and names only localhost.
    [{ SMTP_URL: mailpit.urlWith(MAIL_PASSWORD, "127.0.0.1") }, /TLS with 127.0.0.1.* failed/],
    // This computer, under a name that the builder does not know for its own.
    [{ SMTP_URL: plain.urlWith(MAIL_PASSWORD, "[::ffff:127.0.0.1]") }, /does not take STARTTLS/],
  ];
  try {
    for (const [index, [settings, cause]] of cases.entries()) {
      await product.crashAndRestart(settings);
      if (index === 0) await mutate("send", [note("patient@example.com")]);
      expect(await test()).toEqual({ ok: false, message: expect.stringMatching(cause) });
      if (index === 1) expect(await doctor()).toMatchObject({ ok: false, detail: expect.stringMatching(cause) });
      await until(async () => expect((await mail.list()).hold?.message).toMatch(cause));
      expect((await mail.list("?state=waiting")).messages).toMatchObject([{ tries: 0 }]);
    }
    await product.crashAndRestart(smtps.settings);
    expect(await delivered("patient@example.com", smtps)).toHaveLength(1);
    expect(await test()).toMatchObject({ ok: true });
    expect(await smtps.messages("test@example.com")).toHaveLength(1);
    expect(await doctor()).toMatchObject({ ok: true, detail: expect.stringContaining("takes the login") });
    expect(await plain.messages()).toEqual([]);
  } finally {
    await Promise.all([smtps.stop(), plain.stop()]);
  }
});

import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { createInterface } from "node:readline";
import { afterAll, expect, it, vi } from "vitest";
import { connect } from "../../scripts/bench/socket.ts";
import { mailFiles, mailOf } from "../support/mail-app.ts";
import { bash } from "../support/scripted-model.ts";
import { startTeamBuilder } from "../support/team.ts";

const PASSWORD = "hunter2";

/** A server that misbehaves as mailpit cannot: it repeats a login, drops a connection, or takes a message in silence. */
async function startRudeServer() {
  const state = { received: [] as { to: string; text: string }[], refusesLogin: false, isSilent: false };
  const server = createServer(async (socket) => {
    const say = (line: string) => socket.write(`${line}\r\n`);
    let [to, text]: [string, string | undefined] = ["", undefined];
    socket.on("error", () => {});
    say("220 Ready");
    createInterface({ input: socket, crlfDelay: Number.POSITIVE_INFINITY })
      .on("error", () => {})
      .on("line", (line) => {
        if (text !== undefined && line !== ".") {
          text += `${line}\n`;
          return;
        }
        if (text !== undefined) {
          state.received.push({ to, text });
          text = undefined;
          return to.startsWith("poison") ? socket.destroy() : state.isSilent || say("250 Taken");
        }
        to = /^RCPT TO:<(.*)>/.exec(line)?.[1] ?? to;
        if (line === "DATA") text = "";
        const login = state.refusesLogin ? `535 No ${line}, that is ${PASSWORD}` : "235 In";
        say(
          { EHLO: "250-Hello\r\n250 AUTH PLAIN", AUTH: login, DATA: "354 Go on", QUIT: "221 Bye" }[line.slice(0, 4)] ??
            "250 OK",
        );
      });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterAll(() => void server.close());
  return { state, url: `smtp://me:${PASSWORD}@127.0.0.1:${(server.address() as AddressInfo).port}` };
}

const { state, url: SMTP_URL } = await startRudeServer();
const { owner, product, signIn, model, newProject } = await startTeamBuilder({
  SMTP_URL,
  MAIL_FROM: "a@builder.test",
});

const until = <T>(check: () => T) => vi.waitFor(check, { timeout: 90_000, interval: 50 });
const receivedBy = (start: string) => state.received.filter(({ to }) => to.startsWith(start));

async function liveApp(user = owner) {
  const project = await user.createProject({ files: mailFiles() });
  const { url } = JSON.parse(await project.run("deploy --force --json"));
  async function send(...to: string[]) {
    const socket = await connect(url);
    const message = { to: to.map((name) => `${name}@example.com`), subject: "Hello", text: "Hello" };
    await socket.must({ op: "mutation.run", name: "send", args: [message] }).finally(socket.close);
  }
  const test = () => user.json("POST", `${project.path}/connections/mail/test`, { to: "test@example.com" });
  return { mail: mailOf(user, project), send, test };
}

it("masks a live app's addresses and texts for the model", async () => {
  const project = await newProject({ files: mailFiles() });
  const socket = await connect(JSON.parse(await project.run("deploy --force --json")).url);
  const attachments = [{ filename: "Zoë.txt", content: "" }];
  const message = {
    to: "Zoë <zoe@example.com>",
    replyTo: "zoe@example.com",
    subject: "Zoë",
    text: "Zoë",
    html: "Zoë",
    attachments,
  };
  await socket.must({ op: "mutation.run", name: "send", args: [message] }).finally(socket.close);
  const command = "mail --live; mail --live --json; mail --live 1; mail --live 1 --json";
  expect(await project.run(command)).toContain("Zoë <zoe@example.com>");
  model.play({ calls: [bash(command)] }, { text: "Done" });
  await project.ask("Look");
  expect(model.results()[0]).toContain('to [email] "[hidden, 3 characters]"');
  expect(model.results()[0]).not.toMatch(/Zoë|zoe@/);
});

it("sends past a message that breaks the connection, and keeps its Message-ID through a kill", async () => {
  const { mail, send, test } = await liveApp();
  await send("poison", "next");
  await until(() => expect(receivedBy("next")).toHaveLength(1));
  const [poison] = (await mail.list("?state=waiting")).messages;
  expect(poison.error).toMatch(/The connection to .* broke/);
  await until(() => mail.call("DELETE", `/${poison.id}`));

  state.isSilent = true;
  await send("killed");
  await until(() => expect(receivedBy("killed")).toHaveLength(1));
  const [{ id }] = (await mail.list()).messages;
  expect((await owner.request(`${mail.path}/${id}`, { method: "DELETE" })).status).toBe(409);
  await product.crashAndRestart({}, async () => {
    state.isSilent = false;
  });
  await until(() => expect(receivedBy("killed")).toHaveLength(2));
  const ids = [...receivedBy("killed"), ...receivedBy("next")].map(
    ({ text }) => /^Message-ID:\s+(<.+@builder.test>)/m.exec(text)[1],
  );
  expect(ids).toEqual([ids[0], ids[0], expect.not.stringContaining(ids[0])]);

  state.refusesLogin = true;
  expect((await test()).message).toContain("(535 No AUTH PLAIN [redacted], that is [redacted])");
  state.refusesLogin = false;
});

it("gives up on a server that goes silent, and tries again", { tags: ["slow"] }, async () => {
  const { mail, send } = await liveApp();
  state.isSilent = true;
  await send("silence");
  await until(() => expect(receivedBy("silence")).toHaveLength(1));
  state.isSilent = false;
  await until(async () => expect((await mail.list()).messages).toMatchObject([{ state: "sent", tries: 2 }]));
});

it("sends only for owners whom the operator has named", async () => {
  const [stranger, named] = [await liveApp(await signIn("mallory")), await liveApp(await signIn("alice"))];
  await stranger.send("stranger");
  await named.send("named");
  await until(() => expect(receivedBy("named")).toHaveLength(1));
  const refusal = expect.stringContaining("named in ALLOWED_GITHUB_USERS");
  expect(await stranger.mail.list()).toMatchObject({ counts: { waiting: 1 }, hold: { message: refusal } });
  expect(await stranger.test()).toEqual({ ok: false, message: refusal });
  expect([receivedBy("stranger"), receivedBy("test")]).toEqual([[], []]);
});

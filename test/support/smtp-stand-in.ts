import { env } from "cloudflare:workers";
import { Socket } from "node:net";
import { afterAll, beforeEach, vi } from "vitest";

/**
 * For a file of test/worker, where nothing can listen on a port and the clock can be set: each socket that the product
 * opens gets a mail server in memory. Call it before an app is made.
 */
export function useSmtpStandIn(settings: Record<string, string>) {
  const fresh = () => ({ received: [] as { to: string; text: string }[], isDown: false, perSession: Infinity });
  const server = fresh();
  const all = { SMTP_URL: "smtp://127.0.0.1:1", MAIL_FROM: "a@builder.test", ...settings };

  function serve(socket: Socket) {
    let [pending, to, isInData, taken] = ["", "", false, 0];
    function answer(text: string): string {
      if (isInData) {
        server.received.push({ to, text });
        [isInData, taken] = [false, taken + 1];
        return "250 Taken";
      }
      if (text.startsWith("MAIL") && taken >= server.perSession) return "421 Too many messages in this session";
      to = /^RCPT TO:<(.*)>/.exec(text)?.[1] ?? to;
      isInData = text.startsWith("DATA");
      return isInData ? "354 Go on" : "250 OK";
    }
    socket._read = () => {};
    socket._final = (done) => done();
    socket._writev = undefined;
    socket._write = (chunk, _, done) => {
      pending += chunk;
      if (pending.endsWith(isInData ? "\r\n.\r\n" : "\r\n")) {
        const reply = answer(pending);
        pending = "";
        queueMicrotask(() => socket.push(`${reply}\r\n`));
      }
      done();
    };
    socket.push(server.isDown ? "421 Closed\r\n" : "220 Ready\r\n");
  }

  const connect = vi.spyOn(Socket.prototype, "connect").mockImplementation(function (this: Socket, ...args) {
    serve(this);
    queueMicrotask(args.flat().find((each) => typeof each === "function"));
    return this;
  });
  Object.assign(env, all);
  beforeEach(() => void Object.assign(server, fresh()));
  afterAll(() => {
    connect.mockRestore();
    for (const name of Object.keys(all)) delete env[name];
  });
  return server;
}

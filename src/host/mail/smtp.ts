// Load this through `import()`. It needs only Node's sockets, which workerd has too.
import { connect, isIP, type Socket } from "node:net";
import { Readable } from "node:stream";
import { connect as connectWithTls } from "node:tls";
import SMTPConnection from "nodemailer/lib/smtp-connection";
import { clock } from "../../lib/clock.ts";
import type { MailRoute, SmtpServer } from "../../protocol/smtp.ts";
import { compose, type Outgoing } from "./compose.ts";
import { type SendFailure, type Step, sendFailureOf } from "./failures.ts";

/** To connect, agree on TLS and log in. */
const OPEN_SECONDS = 20;
const SILENCE_SECONDS = 60;
const MESSAGE_SECONDS = 300;
const MAX_REPLY_BYTES = 16_000;

/** One connection to a mail server. After a failure it is closed. */
export class Smtp {
  readonly #route: MailRoute;
  #socket: Socket | undefined;
  #connection: SMTPConnection | undefined;
  /** Fails the step that is under way. */
  #fail = (_: unknown): void => {};

  constructor(route: MailRoute) {
    this.#route = route;
  }

  open(): Promise<SendFailure | undefined> {
    const { server, from } = this.#route;
    return this.#step("connect", OPEN_SECONDS, (done, begin) =>
      this.#connect(server, () => {
        const connection = new SMTPConnection({
          connection: this.#socket,
          host: server.host,
          port: server.port,
          secure: server.tls === "implicit",
          secured: server.tls === "implicit",
          requireTLS: server.tls === "required",
          name: from.split("@")[1],
          socketTimeout: SILENCE_SECONDS * 1000,
          maxResponseSize: MAX_REPLY_BYTES,
        });
        this.#connection = connection;
        connection.on("error", (error) => this.#fail(error));
        connection.on("end", () => queueMicrotask(() => this.#fail(new Error("The connection was closed"))));
        begin("greeting");
        connection.connect((error) => {
          if (error || !server.login) return done(error);
          begin("login");
          connection.login({ ...server.login }, done);
        });
      }),
    );
  }

  send(message: Outgoing): Promise<SendFailure | undefined> {
    const envelope = { from: this.#route.from, to: [message.to.address] };
    return this.#step("message", MESSAGE_SECONDS, (done) => {
      if (!this.#connection) throw new Error("The connection is not open");
      this.#connection.send(envelope, Readable.from(compose(message), { objectMode: false }), done);
    });
  }

  quit(): void {
    this.#connection?.quit();
  }

  /** nodemailer would look the name up itself, which in workerd asks a public resolver, and then connect to an address. */
  #connect({ host, port, tls }: SmtpServer, onConnected: () => void): void {
    this.#socket =
      tls === "implicit"
        ? connectWithTls({ host, port, servername: isIP(host) ? undefined : host }, onConnected)
        : connect({ host, port }, onConnected);
    this.#socket.on("error", (error) => this.#fail(error));
  }

  async #step(
    first: Step,
    seconds: number,
    work: (done: (error?: unknown) => void, begin: (step: Step) => void) => void,
  ): Promise<SendFailure | undefined> {
    const { promise, resolve, reject } = Promise.withResolvers<undefined>();
    const cancel = clock.after(seconds * 1000, () => reject(new Error(`There was no answer in ${seconds} s`)));
    let step = first;
    this.#fail = reject;
    try {
      work(
        (error) => (error ? reject(error) : resolve(undefined)),
        (next) => {
          step = next;
        },
      );
      return await promise;
    } catch (error) {
      const isUpgrading = this.#connection?.upgrading === true;
      this.#fail = () => {};
      this.#connection?.close();
      this.#connection = undefined;
      this.#socket?.destroy();
      return sendFailureOf(error, isUpgrading ? "tls" : step, this.#route);
    } finally {
      cancel();
    }
  }
}

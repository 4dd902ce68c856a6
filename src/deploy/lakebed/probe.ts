import { clock } from "../../lib/clock.ts";
import { ApiError, messageOf } from "../../protocol/errors.ts";
import { askSocket } from "../probe.ts";
import type { QueryCall } from "../probe-plan.ts";
import { countsIn, TABLES_PATH } from "./api.ts";
import { hashOf } from "./artifact.ts";
import { type Answer, bearer, send } from "./http.ts";
import { quoteAnswer } from "./refusals.ts";

const RETRY_MS = 500;
const WHILE_STARTING = [404, 502, 503];

interface ProbeOptions {
  url: string;
  /** Reads the number of rows. */
  token?: string;
  clientHash: string;
  requireSignIn: boolean;
  queries: QueryCall[];
  /** Given when `seed` is to run. */
  seedKey?: string;
  waitSeconds: number;
  signal?: AbortSignal;
}

/** Visits a deploy as a guest's browser does. Its error says what failed. */
export class Probe {
  readonly #options: ProbeOptions;
  readonly #deadline: number;

  constructor(options: ProbeOptions) {
    this.#options = options;
    this.#deadline = clock.now() + options.waitSeconds * 1000;
  }

  /** Gives what could not be checked. */
  async run(): Promise<string[]> {
    const { clientHash, requireSignIn, queries, seedKey } = this.#options;
    await this.#request("", { headers: { accept: "text/html" } });
    await this.#request(
      `client.js?v=${encodeURIComponent(clientHash)}`,
      {},
      ({ ok, bytes }) => ok && hashOf(bytes) === clientHash,
    );
    const { headers } = await this.#request("__lakebed/auth/session", { method: "POST" });
    const cookie = headers
      .getSetCookie()
      .map((line) => line.split(";")[0])
      .join("; ");

    if (requireSignIn) {
      await this.#request(
        "__lakebed/ws",
        { headers: { cookie, upgrade: "websocket" } },
        ({ status }) => status === 401,
      );
      return [`The app needs a Google sign-in, so no query${seedKey ? " or seed" : ""} was run on Lakebed.`];
    }
    await this.#ask(cookie, "the socket", { op: "auth.get" });
    if (seedKey && (await this.#isEmpty())) {
      await this.#ask(cookie, "seed", { op: "mutation.run", name: "seed", args: [seedKey] });
      if (await this.#isEmpty()) throw new ApiError("refused", "seed ran and left no rows");
    }
    for (const call of queries) await this.#ask(cookie, `query ${call.name}`, { op: "query.subscribe", ...call });
    return queries.length > 0 ? [] : ["No query answers a guest without arguments, so none was run on Lakebed."];
  }

  /** A new address may not resolve or answer at first, and an updated one may serve its old code. */
  async #request(
    path: string,
    init: { method?: string; headers?: Record<string, string> },
    isRight = (answer: Answer) => answer.ok || answer.webSocket !== null,
  ): Promise<Answer> {
    const { url, signal, waitSeconds } = this.#options;
    const headers = { origin: new URL(url).origin, ...init.headers };
    for (;;) {
      signal?.throwIfAborted();
      const answer = await send(url + path, { ...init, headers }).catch(messageOf);
      let cause = String(answer);
      if (typeof answer !== "string") {
        if (isRight(answer)) return answer;
        cause = `/${path.split("?")[0]} ${answer.ok ? "is not what was uploaded" : `answered ${quoteAnswer(answer)}`}`;
        if (!answer.ok && !WHILE_STARTING.includes(answer.status)) throw new ApiError("refused", cause);
      }
      if (clock.now() >= this.#deadline) throw new ApiError("refused", `${cause} (waited ${waitSeconds} s)`);
      await clock.wait(RETRY_MS);
    }
  }

  async #ask(cookie: string, what: string, request: object): Promise<void> {
    const { webSocket } = await this.#request("__lakebed/ws", { headers: { cookie, upgrade: "websocket" } });
    if (!webSocket) throw new ApiError("refused", "/__lakebed/ws opened no socket");
    const { ok, error } = await askSocket(webSocket, request);
    if (error !== undefined || ok === false)
      throw new ApiError("refused", `${what} failed: ${String(error).slice(0, 1000)}`);
  }

  async #isEmpty(): Promise<boolean> {
    const counts = countsIn(await this.#request(TABLES_PATH, { headers: bearer(this.#options.token) }));
    if (!counts) throw new ApiError("refused", `/${TABLES_PATH} gave no counts of rows`);
    return Object.values(counts).every((rows) => rows === 0);
  }
}

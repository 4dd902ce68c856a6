import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import * as z from "zod";
import type { Answer, ModelMessage, ModelRequest, Refusal, Script } from "./script.ts";
import { completions, type Outgoing, responses } from "./wire.ts";

/** Every call is answered once, right after it, and a request ends in something to answer. */
function checkOrder(messages: ModelMessage[]): void {
  let unanswered = new Set<string>();
  for (const message of messages) {
    if (message.role === "tool") {
      if (!unanswered.delete(message.callId)) throw new Error(`A tool result answers no call: ${message.callId}`);
    } else if (unanswered.size > 0) break;
    else if (message.role === "assistant") unanswered = new Set(message.callIds);
  }
  if (unanswered.size > 0) throw new Error(`Tool calls have no result: ${[...unanswered]}`);
  if ((messages.at(-1)?.role ?? "assistant") === "assistant") throw new Error("There is nothing to answer");
}

/** About four characters make a token. */
export const tokensIn = ({ system, messages }: ModelRequest): number =>
  Math.ceil(messages.reduce((total, { text }) => total + text.length, system.length) / 4);

function outgoing(request: ModelRequest, answer: Answer): Outgoing {
  const { text = "", calls = [], cutOff } = answer;
  const encodedCalls = calls.map(({ name, args }) => {
    const encoded = typeof args === "string" ? args : JSON.stringify(args);
    return { id: `call_${randomUUID().slice(0, 8)}`, name, arguments: cutOff ? encoded.slice(0, -5) : encoded };
  });
  const output = Math.ceil((text.length + JSON.stringify(calls).length) / 4);
  return { usage: { input: tokensIn(request), output }, ...answer, text, encodedCalls };
}

const refuse = (response: ServerResponse, { status, body, headers }: Refusal) =>
  void response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));

/** Where servers tell of their models. */
const ABOUT_MODELS = /^(?:GET .*\/(?:models|api\/ps|props)|POST .*\/api\/show)$/;

export interface ModelServerOptions {
  /** What it tells at one of those paths. With nothing, it answers 404. */
  describe?(path: string): unknown;
  /** When set, any other key is refused, in words that quote it as some providers do. */
  key?: string;
  /** Told of a request that breaks the protocol, and of a script that throws. */
  onFault(error: unknown): void;
}

/** Plays a script on loopback, over Chat Completions and the Responses API under any base path. */
export async function serveScript(script: Script, { key: expectedKey, describe, onFault }: ModelServerOptions) {
  async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = incoming.url ?? "";
    const { pathname } = new URL(path, "http://127.0.0.1");
    const key = incoming.headers.authorization?.replace(/^Bearer /, "");
    if (ABOUT_MODELS.test(`${incoming.method} ${pathname}`)) {
      if (expectedKey !== undefined && key !== expectedKey) return refuse(response, { status: 401, body: {} });
      const body = describe?.(pathname);
      return refuse(response, body ? { status: 200, body } : { status: 404, body: { error: "Not found" } });
    }
    const wire = path.endsWith("/responses") ? responses : path.endsWith("/chat/completions") ? completions : undefined;
    if (!wire || incoming.method !== "POST") throw new Error(`No route ${incoming.method} ${path}`);
    const body = z.looseObject({}).parse(await json(incoming));
    const request = { path, key, body, ...wire.parse(body) };
    checkOrder(request.messages);
    if (expectedKey !== undefined && key !== expectedKey) {
      return refuse(response, {
        status: 401,
        body: { error: { type: "AuthError", message: `Invalid API key ${key}` } },
      });
    }

    const reply = await script(request);
    if ("status" in reply) return refuse(response, reply);
    response.writeHead(200, { "content-type": "text/event-stream" });
    if ("events" in reply) {
      for (const event of reply.events)
        response.write(typeof event === "string" ? event : `data: ${JSON.stringify(event)}\n\n`);
      return void response.end();
    }
    const answer = outgoing(request, reply);
    const send = (events: (object | string)[]) => {
      for (const event of events)
        response.write(`data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
    };
    send(wire.opening(answer));
    await answer.pause;
    send(wire.closing(answer).slice(0, answer.hangUp ? -3 : undefined));
    response.end();
  }

  const server = createServer((incoming, response) =>
    handle(incoming, response).catch((error) => {
      // A client that went away is no fault of the request's.
      if (incoming.complete) onFault(error);
      if (response.headersSent) response.destroy();
      else refuse(response, { status: 400, body: { error: { message: String(error) } } });
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async stop() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}

import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping.js";
import * as z from "zod";
import { type CancelTimer, clock } from "../../lib/clock.ts";
import { ApiError } from "../../protocol/errors.ts";
import { BrowserLost, CommandFailed } from "./errors.ts";

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;

const ANSWER_SECONDS = 20;

const Message = z.object({
  id: z.number().optional(),
  sessionId: z.string().default(""),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});

const noAnswer = () =>
  new ApiError("refused", `The page did not answer for ${ANSWER_SECONDS} s. Look for an endless loop`);

/** The browser itself, or one of its pages or frames. */
export interface DevtoolsSession {
  send<Method extends keyof Commands>(
    method: Method,
    ...params: Commands[Method]["paramsType"]
  ): Promise<Commands[Method]["returnType"]>;
  on<Method extends keyof Events>(method: Method, listener: (...params: Events[Method]) => void): void;
}

interface Waiting {
  sessionId: string;
  resolve(result: never): void;
  reject(error: Error): void;
  cancel: CancelTimer;
}

/** The DevTools protocol over one socket. */
export class Devtools {
  readonly #socket: WebSocket;
  readonly #waiting = new Map<number, Waiting>();
  /** By session, then by event. */
  readonly #listeners = new Map<string, Map<string, (params: never) => void>>();
  #lastId = 0;
  #isClosed = false;

  constructor(socket: WebSocket) {
    this.#socket = socket;
    socket.addEventListener("message", ({ data }) => this.#receive(Message.parse(JSON.parse(String(data)))));
    for (const type of ["close", "error"] as const) socket.addEventListener(type, () => this.close());
    socket.accept();
  }

  /** With no id, the browser itself. A session has one listener for each event. */
  session(sessionId = ""): DevtoolsSession {
    return {
      send: (method, ...[params]) => this.#send(sessionId, method, params),
      on: (method, listener) => {
        const listeners = this.#listeners.get(sessionId) ?? new Map();
        this.#listeners.set(sessionId, listeners.set(method, listener));
      },
    };
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.close(1000);
    for (const id of [...this.#waiting.keys()]) this.#take(id)?.reject(new BrowserLost("it closed"));
  }

  #send(sessionId: string, method: string, params: unknown): Promise<never> {
    if (this.#isClosed) return Promise.reject(new BrowserLost("it closed"));
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      const cancel = clock.after(ANSWER_SECONDS * 1000, () =>
        this.#take(id)?.reject(sessionId ? noAnswer() : new BrowserLost("it stopped answering")),
      );
      this.#waiting.set(id, { sessionId, resolve, reject, cancel });
      this.#socket.send(JSON.stringify({ id, method, params, sessionId: sessionId || undefined }));
    });
  }

  #take(id: number): Waiting | undefined {
    const waiting = this.#waiting.get(id);
    this.#waiting.delete(id);
    waiting?.cancel();
    return waiting;
  }

  #receive({ id, sessionId, method = "", params, result, error }: z.infer<typeof Message>): void {
    if (id !== undefined) {
      if (!error) this.#take(id)?.resolve(result as never);
      else this.#take(id)?.reject(sessionId ? new CommandFailed(error.message) : new BrowserLost(error.message));
      return;
    }
    if (method === "Target.detachedFromTarget")
      this.#forget(z.object({ sessionId: z.string() }).parse(params).sessionId);
    this.#listeners.get(sessionId)?.get(method)?.(params as never);
  }

  /** A session that has ended answers nothing more. */
  #forget(ended: string): void {
    this.#listeners.delete(ended);
    for (const [id, { sessionId }] of this.#waiting)
      if (sessionId === ended) this.#take(id)?.reject(new CommandFailed("The page has closed"));
  }
}

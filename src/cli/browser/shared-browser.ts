import type { WebSocket } from "ws";
import { BrowserProcess, Message } from "./process.ts";

/** One browser for any number of sockets. Each has a DevTools session of its own, whose pages close with it. */
export class SharedBrowser {
  readonly process: BrowserProcess;
  readonly #replies = new Map<number, (sessionId: string | undefined) => void>();
  /** By session. `own` is the one that the socket takes for the browser itself. */
  readonly #sockets = new Map<string, { socket: WebSocket; own: string }>();
  #lastId = 0;

  constructor(executable: string, profiles: string) {
    this.process = new BrowserProcess(executable, profiles, (message) => this.#receive(message));
    void this.process.ended.then(() => {
      for (const { socket } of this.#sockets.values()) socket.terminate();
    });
  }

  /** Rejects with why the browser did not start. */
  openSession(): Promise<string> {
    const id = ++this.#lastId;
    this.process.send({ id, method: "Target.attachToBrowserTarget" });
    return new Promise((resolve, reject) => {
      this.#replies.set(id, (session) => (session ? resolve(session) : reject(new Error("It opened no session"))));
      void this.process.ended.then((why) => reject(new Error(why)));
    });
  }

  closeSession(own: string): void {
    for (const [session, owner] of this.#sockets) if (owner.own === own) this.#sockets.delete(session);
    this.process.send({ id: ++this.#lastId, method: "Target.detachFromTarget", params: { sessionId: own } });
  }

  relay(socket: WebSocket, own: string): void {
    this.#sockets.set(own, { socket, own });
    socket.on("error", () => socket.terminate());
    socket.on("message", (data) => this.process.send({ sessionId: own, ...Message.parse(JSON.parse(String(data))) }));
  }

  #receive({ sessionId, ...message }: Message): void {
    const { id = 0, method, params, result } = message;
    if (!sessionId) {
      this.#replies.get(id)?.(result?.sessionId);
      this.#replies.delete(id);
      return;
    }
    const owner = this.#sockets.get(sessionId);
    if (!owner) return;
    if (method === "Target.attachedToTarget" && params?.sessionId) this.#sockets.set(params.sessionId, owner);
    if (method === "Target.detachedFromTarget" && params?.sessionId) this.#sockets.delete(params.sessionId);
    owner.socket.send(JSON.stringify(sessionId === owner.own ? message : { ...message, sessionId }));
  }
}

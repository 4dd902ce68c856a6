import type { Identity } from "../protocol/app.ts";
import type { SocketServer } from "../runtime/socket-server.ts";
import type { Client } from "../runtime/watches.ts";

/** A test may write for long while a page of it takes no step. Past this, the page then gets only the current results. */
const MAX_UNREAD_CHARACTERS = 1_000_000;

/** A simulated page's connection, which it reads only during its steps. */
export class SimulatedSocket implements Client {
  readonly id: number;
  readonly identity: Identity;
  readonly #server: SocketServer;
  #inbox: string[] = [];
  #characters = 0;
  /** Set between exchanges. */
  #nextExchange: PromiseWithResolvers<void> | undefined;

  constructor(server: SocketServer, id: number, identity: Identity) {
    this.#server = server;
    this.id = id;
    this.identity = identity;
  }

  send(frame: string): void {
    this.#inbox.push(frame);
    this.#characters += frame.length;
  }

  backlog(): Promise<void> | undefined {
    return this.#characters > MAX_UNREAD_CHARACTERS ? this.#nextExchange?.promise : undefined;
  }

  /** Sends these frames, and gives all that the page is due. */
  async exchange(frames: string[]): Promise<string[]> {
    const begun = this.#nextExchange;
    this.#nextExchange = undefined;
    begun?.resolve();
    // What waited for it goes first.
    await begun?.promise;
    for (const frame of frames) await this.#server.receive(this, frame);
    await this.#server.settled();
    this.#nextExchange ??= Promise.withResolvers();
    this.#characters = 0;
    return this.#inbox.splice(0);
  }
}

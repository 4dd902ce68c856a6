import { randomId } from "../lib/digest.ts";
import type { Socket, SocketPool } from "./ports.ts";
import { UNTRUSTED } from "./responses.ts";

/** A page that is left says nothing of it, so only this many sockets are kept. */
const MAX_SOCKETS = 24;
const MAX_WAITING_CHARACTERS = 4_000_000;

class PolledSocket implements Socket {
  readyState: number = WebSocket.OPEN;
  #frames: string[] = [];
  #characters = 0;
  #attachment: unknown;

  send(frame: string): void {
    // The page then connects again, and gets what holds now.
    if (this.#characters > MAX_WAITING_CHARACTERS) this.close();
    else this.#characters += frame.length;
    if (this.readyState === WebSocket.OPEN) this.#frames.push(frame);
  }

  take(): string[] {
    this.#characters = 0;
    return this.#frames.splice(0);
  }

  close(): void {
    this.readyState = WebSocket.CLOSED;
  }

  serializeAttachment(state: unknown): void {
    this.#attachment = state;
  }

  deserializeAttachment(): unknown {
    return this.#attachment;
  }
}

/** Sockets whose frames wait until a request asks for them. The real browser has no network, and so no others. */
export class PolledSockets implements SocketPool {
  readonly #sockets = new Map<string, { socket: PolledSocket; tags: string[] }>();

  list(tag?: string): Socket[] {
    return [...this.#sockets.values()].flatMap(({ socket, tags }) =>
      tag === undefined || tags.includes(tag) ? socket : [],
    );
  }

  accept(...tags: string[]): { socket: Socket; response: Response } {
    const [id, socket] = [randomId(8), new PolledSocket()];
    this.#sockets.set(id, { socket, tags });
    return { socket, response: Response.json({ id }, { headers: UNTRUSTED }) };
  }

  /** The one that was used longest ago comes first. */
  use(id: string): PolledSocket | undefined {
    const found = this.#sockets.get(id);
    if (found && this.#sockets.delete(id)) this.#sockets.set(id, found);
    return found?.socket;
  }

  /** Drops all but the newest, and gives them. */
  dropOld(keep = MAX_SOCKETS): Socket[] {
    const old = [...this.#sockets].slice(0, Math.max(0, this.#sockets.size - keep));
    for (const [id] of old) this.#sockets.delete(id);
    return old.map(([, { socket }]) => socket);
  }
}

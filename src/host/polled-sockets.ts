import { clock } from "../lib/clock.ts";
import { randomId } from "../lib/digest.ts";
import type { Socket, SocketPool } from "./ports.ts";
import { UNTRUSTED } from "./responses.ts";

/** A page that is left says nothing of it, and nor does a tab that is closed, so only this many sockets are kept. */
const MAX_SOCKETS = 24;
const MAX_WAITING_CHARACTERS = 4_000_000;
/** Past this in all, the sockets that were used longest ago are closed. */
const MAX_POOL_CHARACTERS = 12_000_000;

class PolledSocket implements Socket {
  readyState: number = WebSocket.OPEN;
  /** A poll must find every frame that is due, so none is held back. */
  readonly bufferedAmount = 0;
  characters = 0;
  readonly #onGrowth: () => void;
  #frames: string[] = [];
  #attachment: unknown;

  constructor(onGrowth: () => void) {
    this.#onGrowth = onGrowth;
  }

  send(frame: string): void {
    if (this.characters > MAX_WAITING_CHARACTERS) this.cut();
    if (this.readyState !== WebSocket.OPEN) return;
    this.#onGrowth();
    this.characters += frame.length;
    this.#frames.push(frame);
  }

  take(): string[] {
    this.characters = 0;
    return this.#frames.splice(0);
  }

  /** The page then connects again, and gets what holds now. */
  cut(): void {
    this.take();
    this.close();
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
    const [id, socket] = [randomId(8), new PolledSocket(() => this.#makeRoom())];
    this.#sockets.set(id, { socket, tags });
    return { socket, response: Response.json({ id }, { headers: UNTRUSTED }) };
  }

  /** A page's time passes only during its steps, so it is never taken to be silent. */
  pingedAt(): number {
    return clock.now();
  }

  /** Notes which tab's page has this socket, and gives the socket of the page that the tab showed before. */
  passTab(tab: string, id: string): Socket | undefined {
    const [before] = [...this.#sockets].filter(([, { tags }]) => tags.includes(tab));
    this.#sockets.get(id)?.tags.push(tab);
    if (before) this.#sockets.delete(before[0]);
    return before?.[1].socket;
  }

  reset(): void {
    for (const { socket } of this.#sockets.values()) socket.cut();
  }

  #makeRoom(): void {
    let characters = 0;
    for (const { socket } of [...this.#sockets.values()].reverse()) {
      characters += socket.characters;
      if (characters > MAX_POOL_CHARACTERS && socket.characters > 0) socket.cut();
    }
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

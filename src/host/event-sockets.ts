import { FELL_BEHIND } from "../http/web-socket.ts";
import { clock } from "../lib/clock.ts";
import { isUnder } from "../protocol/accounts.ts";
import type { AppEvent } from "../protocol/data.ts";
import type { Socket, SocketPool } from "./ports.ts";

/** However busy an app is, a page hears of it only this often. */
const GATHER_MS = 200;

/** A page that has left this much unread is closed. It asks for everything again when it connects. */
const MAX_UNSENT_BYTES = 16_000;

interface SocketState {
  eventsFor: string;
  expiresAt: number;
}

const stateOf = (socket: Socket) => socket.deserializeAttachment() as SocketState;

export const isEventSocket = (socket: Socket): boolean => "eventsFor" in stateOf(socket);

/** The builder's pages that show an app's rows or log, on hibernating sockets. They are told what to ask for again. */
export class EventSockets {
  readonly #pool: SocketPool;
  readonly #sockets = new Set<Socket>();
  readonly #untold = new Set<AppEvent["type"]>();

  constructor(pool: SocketPool) {
    this.#pool = pool;
  }

  /** Takes up one that outlasted hibernation. */
  restore(socket: Socket): void {
    this.#sockets.add(socket);
  }

  accept(principal: string, expiresAt: number): Response {
    const { socket, response } = this.#pool.accept();
    socket.serializeAttachment({ eventsFor: principal, expiresAt } satisfies SocketState);
    this.#sockets.add(socket);
    return response;
  }

  tell(type: AppEvent["type"]): void {
    if (this.#sockets.size === 0) return;
    if (this.#untold.size === 0) clock.after(GATHER_MS, () => this.#send());
    this.#untold.add(type);
  }

  #send(): void {
    const frames = [...this.#untold].map((type) => JSON.stringify({ type }));
    this.#untold.clear();
    for (const socket of this.#sockets) {
      if (stateOf(socket).expiresAt <= clock.now()) this.#hangUp(socket);
      else if (socket.bufferedAmount > MAX_UNSENT_BYTES) this.#hangUp(socket, FELL_BEHIND);
      else if (socket.readyState === WebSocket.OPEN) for (const frame of frames) socket.send(frame);
    }
  }

  /** Closes the sockets of one credential or one account, or else all. */
  close(principal?: string): void {
    for (const socket of this.#sockets)
      if (!principal || isUnder(stateOf(socket).eventsFor, principal)) this.#hangUp(socket);
  }

  closed(socket: Socket): void {
    this.#sockets.delete(socket);
  }

  #hangUp(socket: Socket, { code, reason } = { code: 1008, reason: "Access to this app has ended" }): void {
    socket.close(code, reason);
    this.closed(socket);
  }
}

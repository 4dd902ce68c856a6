import { clock } from "../lib/clock.ts";
import { isUnder } from "../protocol/accounts.ts";
import type { AppEvent } from "../protocol/data.ts";

/** However busy an app is, a page hears of it only this often. */
const GATHER_MS = 200;

interface SocketState {
  eventsFor: string;
  expiresAt: number;
}

const stateOf = (socket: WebSocket): SocketState => socket.deserializeAttachment();

export const isEventSocket = (socket: WebSocket): boolean => "eventsFor" in stateOf(socket);

/** The builder's pages that show an app's rows or log, on hibernating sockets. They are told what to ask for again. */
export class EventSockets {
  readonly #state: DurableObjectState;
  readonly #sockets: Set<WebSocket>;
  readonly #untold = new Set<AppEvent["type"]>();

  constructor(state: DurableObjectState) {
    this.#state = state;
    this.#sockets = new Set(state.getWebSockets().filter(isEventSocket));
  }

  accept(principal: string, expiresAt: number): Response {
    const { 0: webSocket, 1: own } = new WebSocketPair();
    this.#state.acceptWebSocket(own);
    own.serializeAttachment({ eventsFor: principal, expiresAt } satisfies SocketState);
    this.#sockets.add(own);
    return new Response(null, { status: 101, webSocket });
  }

  tell(type: AppEvent["type"]): void {
    if (this.#sockets.size === 0) return;
    if (this.#untold.size === 0) clock.after(GATHER_MS, () => this.#send());
    this.#untold.add(type);
  }

  #send(): void {
    const frames = [...this.#untold].map((type) => JSON.stringify({ type } satisfies AppEvent));
    this.#untold.clear();
    for (const socket of this.#sockets) {
      if (stateOf(socket).expiresAt <= clock.now()) this.#hangUp(socket);
      else if (socket.readyState === WebSocket.OPEN) for (const frame of frames) socket.send(frame);
    }
  }

  /** Closes the sockets of one credential or one account, or else all. */
  close(principal?: string): void {
    for (const socket of this.#sockets)
      if (!principal || isUnder(stateOf(socket).eventsFor, principal)) this.#hangUp(socket);
  }

  closed(socket: WebSocket): void {
    this.#sockets.delete(socket);
  }

  #hangUp(socket: WebSocket): void {
    socket.close(1008, "Access to this app has ended");
    this.closed(socket);
  }
}

import { FELL_BEHIND } from "../http/web-socket.ts";
import { clock } from "../lib/clock.ts";
import { type Caller, isUnder, principalOf } from "../protocol/accounts.ts";
import type { ProjectEvent } from "../protocol/events.ts";

/** A page that has left this much unread is closed, and gets the chat anew when it connects. */
const MAX_UNSENT_BYTES = 4_000_000;
/** A closed socket keeps what it has not sent. Past this for a project, a page is closed once it is a little behind. */
const MAX_PROJECT_UNSENT_BYTES = 12_000_000;
const FEW_BYTES = 100_000;

interface SocketState {
  principal: string;
  expiresAt: number;
}

const stateOf = (socket: WebSocket): SocketState => socket.deserializeAttachment();

const hangUp = (socket: WebSocket) => socket.close(1008, "Access to this project has ended");

/** The builder's open pages, on hibernating sockets that are tagged with the chat each one shows. */
export class Pages {
  readonly #state: DurableObjectState;

  constructor(state: DurableObjectState) {
    this.#state = state;
    state.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
  }

  #open(chatId?: string): WebSocket[] {
    return this.#state.getWebSockets(chatId).filter(({ readyState }) => readyState === WebSocket.OPEN);
  }

  /** `first` is sent before any later event. */
  accept(chatId: string, caller: Caller, first: ProjectEvent[]): Response {
    const { 0: client, 1: server } = new WebSocketPair();
    this.#state.acceptWebSocket(server, [chatId]);
    server.serializeAttachment({ principal: principalOf(caller), expiresAt: caller.expiresAt } satisfies SocketState);
    for (const event of first) server.send(JSON.stringify(event));
    return new Response(null, { status: 101, webSocket: client });
  }

  /** To every page, or to those that show one chat. */
  send(event: ProjectEvent, chatId?: string): void {
    const sockets = this.#open(chatId);
    if (sockets.length === 0) return;
    const frame = JSON.stringify(event);
    const unsent = this.#state.getWebSockets().reduce((sum, { bufferedAmount }) => sum + bufferedAmount, 0);
    const maxUnsent = unsent > MAX_PROJECT_UNSENT_BYTES ? FEW_BYTES : MAX_UNSENT_BYTES;
    for (const socket of sockets) {
      if (stateOf(socket).expiresAt <= clock.now()) hangUp(socket);
      else if (socket.bufferedAmount > maxUnsent) socket.close(FELL_BEHIND.code, FELL_BEHIND.reason);
      else socket.send(frame);
    }
  }

  /** Closes the pages of one credential or one account, or else all. */
  close(principal?: string): void {
    for (const socket of this.#open()) if (!principal || isUnder(stateOf(socket).principal, principal)) hangUp(socket);
  }
}

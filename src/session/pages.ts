import { clock } from "../lib/clock.ts";
import { type Caller, isUnder, principalOf } from "../protocol/accounts.ts";
import type { ProjectEvent } from "../protocol/events.ts";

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
    for (const socket of sockets) stateOf(socket).expiresAt > clock.now() ? socket.send(frame) : hangUp(socket);
  }

  /** Closes the pages of one credential or one account, or else all. */
  close(principal?: string): void {
    for (const socket of this.#open()) if (!principal || isUnder(stateOf(socket).principal, principal)) hangUp(socket);
  }
}

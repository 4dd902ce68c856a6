import type { ProjectEvent } from "../protocol/chat.ts";

/** The builder's open pages, on hibernating sockets that are tagged with the chat each one shows. */
export class Pages {
  readonly #state: DurableObjectState;

  constructor(state: DurableObjectState) {
    this.#state = state;
    state.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
  }

  /** `first` is sent before any later event. */
  accept(chatId: string, first: ProjectEvent[]): Response {
    const { 0: client, 1: server } = new WebSocketPair();
    this.#state.acceptWebSocket(server, [chatId]);
    for (const event of first) server.send(JSON.stringify(event));
    return new Response(null, { status: 101, webSocket: client });
  }

  /** To every page, or to those that show one chat. */
  send(event: ProjectEvent, chatId?: string): void {
    const sockets = this.#state.getWebSockets(chatId).filter(({ readyState }) => readyState === WebSocket.OPEN);
    if (sockets.length === 0) return;
    const frame = JSON.stringify(event);
    for (const socket of sockets) socket.send(frame);
  }
}

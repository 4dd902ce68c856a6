// The browser has no network. The checks answer its requests, which they cannot do for a WebSocket.
import { HEADLESS_ORIGIN } from "../../protocol/headless.ts";
import { SOCKET_PATH } from "../../protocol/real-page.ts";
import { NeedsBrowser } from "../headless/journal.ts";
import { tellUnchecked } from "./journal.ts";
import { tracked } from "./time.ts";

const realFetch = fetch.bind(window);
const PlainUrl = URL;
const sockets = new Set<PolledSocket>();

const post = async (url: string, body: object) =>
  (await realFetch(url, { method: "POST", body: JSON.stringify(body) })).json();

/** As much of a WebSocket as an app uses. One to anywhere but the app's server never opens. */
class PolledSocket extends EventTarget {
  static readonly CONNECTING = 0;
  static readonly OPEN = 1;
  static readonly CLOSING = 2;
  static readonly CLOSED = 3;
  readonly url: string;
  readyState = 0;
  readonly #outgoing: string[] = [];
  #address = "";
  #last: Promise<unknown> = Promise.resolve();

  constructor(url: string | URL) {
    super();
    this.url = String(url);
    const { href, origin, pathname, host } = new PlainUrl(this.url.replace(/^ws/, "http"), location.href);
    if (origin !== HEADLESS_ORIGIN || !pathname.endsWith(SOCKET_PATH)) {
      tellUnchecked(`sockets to ${host}`);
      return;
    }
    this.#inOrder(async () => {
      const { id } = await post(href, {});
      if (!id || this.readyState === PolledSocket.CLOSED) return this.close();
      this.#address = `${origin}${pathname}/${id}`;
      this.readyState = PolledSocket.OPEN;
      sockets.add(this);
      this.#emit(new Event("open"));
    });
  }

  send(frame: string): void {
    if (frame === "ping") queueMicrotask(() => this.#emit(new MessageEvent("message", { data: "pong" })));
    else if (this.#outgoing.push(frame) === 1) this.exchange();
  }

  /** Sends what is waiting, and takes what the server has for this page. */
  exchange(): void {
    this.#inOrder(async () => {
      if (this.readyState !== PolledSocket.OPEN) return;
      const { frames, isClosed } = await post(this.#address, { frames: this.#outgoing.splice(0) });
      for (const data of frames) this.#emit(new MessageEvent("message", { data }));
      if (isClosed) this.close();
    });
  }

  close(): void {
    if (this.readyState === PolledSocket.CLOSED) return;
    this.readyState = PolledSocket.CLOSED;
    sockets.delete(this);
    queueMicrotask(() => this.#emit(new CloseEvent("close")));
  }

  #inOrder(work: () => Promise<void>): void {
    this.#last = tracked(this.#last.then(work).catch(() => this.close()));
  }

  #emit(event: Event): void {
    const handler: EventListener | undefined = Object(this)[`on${event.type}`];
    if (handler) this.addEventListener(event.type, handler, { once: true });
    this.dispatchEvent(event);
  }
}

export function askServer(): void {
  for (const socket of sockets) socket.exchange();
}

/** In every document, the app's own frames included. */
export function removeOtherTransports(): void {
  function Unreachable() {
    tellUnchecked("WebRTC and WebTransport");
    throw new NeedsBrowser("The checks reach no other computer");
  }
  const transports = { RTCPeerConnection: Unreachable, webkitRTCPeerConnection: Unreachable };
  Object.assign(window, transports, { WebTransport: Unreachable, WebSocketStream: undefined, WebSocket: PolledSocket });
}

export function installNetwork(): void {
  window.fetch = (input, init) => {
    const url = PlainUrl.parse(input instanceof Request ? input.url : input, location.href);
    if (!url?.protocol.startsWith("http") || url.origin === HEADLESS_ORIGIN) return tracked(realFetch(input, init));
    tellUnchecked(`requests to ${url.host}`);
    return Promise.reject(new NeedsBrowser("Failed to fetch"));
  };
  // Its requests would come from outside the page, where nothing answers them.
  ServiceWorkerContainer.prototype.register = () => {
    tellUnchecked("the service worker");
    return new Promise(() => {});
  };
}

import type { AppConnection, AppPlatform } from "../../protocol/platform.ts";

/** A socket whose network is gone can stay open for minutes, unless it is asked. */
const PING_MS = 10_000;

/** Opens a socket once its URL is known. `listener.close` is called once, also when opening fails. */
export function openSocket(url: Promise<URL>, listener: Parameters<AppPlatform["connect"]>[0]): AppConnection {
  let socket: WebSocket | undefined;
  let isClosed = false;
  let heard = true;
  const pings = setInterval(() => {
    if (!heard) return close();
    heard = false;
    if (socket?.readyState === WebSocket.OPEN) socket.send("ping");
  }, PING_MS);

  /** A browser that says it is offline can still reach its own computer, so the socket is asked soon. */
  function doubt(): void {
    if (socket?.readyState !== WebSocket.OPEN) return;
    heard = false;
    socket.send("ping");
    setTimeout(() => heard || close(), 1000);
  }

  function close(): void {
    if (isClosed) return;
    isClosed = true;
    clearInterval(pings);
    removeEventListener("offline", doubt);
    socket?.close();
    listener.close();
  }

  addEventListener("offline", doubt);
  url.then((href) => {
    if (isClosed) return;
    socket = new WebSocket(href);
    socket.onopen = listener.open;
    socket.onclose = close;
    socket.onmessage = ({ data }) => {
      heard = true;
      if (data !== "pong" && !isClosed) listener.message(data);
    };
  }, close);
  return { send: (frame) => socket?.send(frame), close };
}

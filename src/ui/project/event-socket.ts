const PING_MS = 15_000;
const FIRST_RETRY_MS = 300;
const MAX_RETRY_MS = 5000;

interface Listener<Event> {
  event(event: Event): void;
  up(): void;
  down(): void;
}

/** Keeps a socket of the builder's open until the returned function is called. */
export function listen<Event>(path: string, listener: Listener<Event>): () => void {
  let retryMs = FIRST_RETRY_MS;
  let hangUp: () => void;

  function connect() {
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${path}`);
    let heard = true;
    // A connection that a sleep or a network change cut gives no event, so silence counts as a drop.
    const pulse = setInterval(() => {
      if (!heard) return retry();
      heard = false;
      if (socket.readyState === WebSocket.OPEN) socket.send("ping");
    }, PING_MS);

    hangUp = () => {
      clearInterval(pulse);
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    };
    socket.onopen = () => {
      retryMs = FIRST_RETRY_MS;
      listener.up();
    };
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      heard = true;
      if (data !== "pong") listener.event(JSON.parse(data));
    };
    socket.onclose = retry;
  }

  function retry() {
    hangUp();
    const timer = setTimeout(connect, retryMs);
    hangUp = () => clearTimeout(timer);
    retryMs = Math.min(retryMs * 2, MAX_RETRY_MS);
    listener.down();
  }

  connect();
  return () => hangUp();
}

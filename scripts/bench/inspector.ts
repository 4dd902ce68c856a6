import { once } from "node:events";

/** V8's inspector protocol, on the product's isolate. */
export async function inspect(url: string) {
  const socket = new WebSocket(url.replace(/^http/, "ws"));
  const waiting = new Map<number, (result: never) => void>();
  const events: { method: string; params: { url?: string } }[] = [];
  socket.addEventListener("message", ({ data }) => {
    const message = JSON.parse(data);
    if (message.id) waiting.get(message.id)?.(message.result as never);
    else events.push(message);
  });
  await once(socket, "open");
  return {
    events,
    send: <Result>(method: string, params = {}) =>
      new Promise<Result>((resolve) => {
        waiting.set(waiting.size + 1, resolve);
        socket.send(JSON.stringify({ id: waiting.size, method, params }));
      }),
    close: () => socket.close(),
  };
}

export type Inspector = Awaited<ReturnType<typeof inspect>>;

import { once } from "node:events";

/** V8's inspector protocol, on the product's isolate. */
export async function inspect(url: string) {
  const socket = new WebSocket(url);
  const waiting = new Map<number, PromiseWithResolvers<never>>();
  const context = Promise.withResolvers<number>();
  socket.addEventListener("message", ({ data }) => {
    const { id, result, error, method, params } = JSON.parse(data);
    if (method === "Runtime.executionContextCreated") context.resolve(params.context.id);
    if (error) waiting.get(id)?.reject(new Error(error.message));
    else waiting.get(id)?.resolve(result as never);
  });
  await once(socket, "open");
  return {
    /** The Worker's, once `Runtime.enable` has been sent. */
    contextId: context.promise,
    send<Result>(method: string, params = {}): Promise<Result> {
      const reply = Promise.withResolvers<never>();
      waiting.set(waiting.size + 1, reply);
      socket.send(JSON.stringify({ id: waiting.size, method, params }));
      return reply.promise;
    },
    close: () => socket.close(),
  };
}

export type Inspector = Awaited<ReturnType<typeof inspect>>;

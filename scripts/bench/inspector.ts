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

const MIB = 1024 * 1024;

/** In MiB, after a garbage collection, for which workerd needs `--expose-gc`. `buffers` includes external strings. */
export async function memoryInUse({ send, ...inspector }: Inspector) {
  type Remote = { objectId: string; value: number };
  const objectGroup = "memory";
  await send("Runtime.enable");
  const contextId = await inspector.contextId;
  // Sent together, so that little work runs between the collection and the reading.
  const [, usage] = await Promise.all([
    send("Runtime.evaluate", { expression: "gc(); gc()", contextId }),
    send<{ usedSize: number; backingStorageSize: number }>("Runtime.getHeapUsage"),
  ]);
  const { result } = await send<{ result: Remote }>("Runtime.evaluate", {
    expression: "WebAssembly.Memory.prototype",
    contextId,
    objectGroup,
  });
  const { objects } = await send<{ objects: Remote }>("Runtime.queryObjects", {
    prototypeObjectId: result.objectId,
    objectGroup,
  });
  const functionDeclaration = "function () { return this.reduce((sum, memory) => sum + memory.buffer.byteLength, 0) }";
  const wasm = await send<{ result: Remote }>("Runtime.callFunctionOn", {
    objectId: objects.objectId,
    functionDeclaration,
  });
  await send("Runtime.releaseObjectGroup", { objectGroup });
  return { heap: usage.usedSize / MIB, wasm: wasm.result.value / MIB, buffers: usage.backingStorageSize / MIB };
}

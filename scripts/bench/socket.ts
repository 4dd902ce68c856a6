import { once } from "node:events";

export interface Reply {
  ok: boolean;
  error?: string;
  data?: unknown[];
  result?: unknown;
  subscriptionId?: string;
}

/** A visitor on an app's socket: without a token, a new guest. A request rejects when the socket closes before its reply. */
export async function connect(appUrl: string, token?: string) {
  const socket = new WebSocket(`${appUrl.replace("http", "ws")}__lakebed/ws${token ? `?lakebed_token=${token}` : ""}`);
  const waiting = new Map<number, PromiseWithResolvers<Reply>>();
  let lastId = 0;
  const client = {
    /** Given each frame that answers no request, unparsed. */
    onPush: (_frame: string) => {},
    ask(frame: object): Promise<Reply> {
      const reply = Promise.withResolvers<Reply>();
      waiting.set(++lastId, reply);
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ ...frame, id: lastId }));
      else reply.reject(new Error("The socket is closed"));
      return reply.promise;
    },
    async must(frame: object): Promise<Reply> {
      const reply = await client.ask(frame);
      if (!reply.ok) throw new Error(reply.error);
      return reply;
    },
    /** For a frame that has no reply. */
    tell: (frame: object) => socket.send(JSON.stringify(frame)),
    close: () => socket.close(),
  };
  socket.addEventListener("message", ({ data }) => {
    const frame = waiting.size > 0 ? JSON.parse(data) : {};
    const reply = waiting.get(frame.id);
    waiting.delete(frame.id);
    if (reply) reply.resolve(frame);
    else client.onPush(data);
  });
  socket.addEventListener("close", () => {
    for (const reply of waiting.values()) reply.reject(new Error("The socket closed"));
  });
  await once(socket, "open");
  return client;
}

export type Client = Awaited<ReturnType<typeof connect>>;

import { anonymous, owner } from "./worker.ts";

/** A client of Lakebed's WebSocket protocol at an app's URL. */
export async function connect(appUrl: string, token?: string) {
  const response = await anonymous(`${appUrl}__lakebed/ws${token ? `?lakebed_token=${token}` : ""}`, {
    headers: { upgrade: "websocket" },
  });
  const socket = response.webSocket;
  if (!socket) throw new Error(`${response.status}: ${await response.text()}`);
  const frames = [];
  const waiting = new Map();
  socket.addEventListener("message", ({ data }) => {
    const frame = data === "pong" ? { op: "pong" } : JSON.parse(data);
    frames.push(frame);
    waiting.get(frame.id)?.(frame);
  });
  socket.accept();

  let lastId = 0;
  const send = (frame: object) =>
    new Promise((resolve) => {
      waiting.set(++lastId, resolve);
      socket.send(JSON.stringify({ ...frame, id: lastId }));
    });
  const caller =
    (op: string) =>
    async (name: string, ...args: unknown[]) => {
      const reply = await send({ op, name, args });
      if (!reply.ok) throw new Error(reply.error);
      return op === "query.subscribe" ? reply.data : reply.result;
    };
  return {
    frames,
    closed: new Promise((resolve) => socket.addEventListener("close", resolve)),
    send,
    /** Subscribes, and gives the first result. */
    query: caller("query.subscribe"),
    mutation: caller("mutation.run"),
    action: caller("action.run"),
    /** The newest result that has arrived for a query. */
    latest: (name: string) => frames.findLast((frame) => frame.name === name)?.data,
    ping: () => socket.send("ping"),
    close: () => socket.close(1000),
  };
}

/** The token of a Preview's signed-in test user, or of a new guest. */
export async function tokenFor(appUrl: string, name?: string): Promise<string> {
  const route = name ? "test-user" : "session";
  const response = await anonymous(`${appUrl}__lakebed/auth/${route}`, {
    method: "POST",
    body: JSON.stringify({ name }),
  });
  return (await response.json()).token;
}

/** A built project, and a guest's socket on its Preview. */
export async function previewOf(files: Record<string, string | Uint8Array>) {
  const project = await owner.createProject({ files });
  await project.run("build");
  const url = (await project.detail()).previewUrl;
  return { project, url, socket: await connect(url) };
}

export type Socket = Awaited<ReturnType<typeof connect>>;

/** A deployed project, and a guest's socket on its live app. */
export async function liveOf(files: Record<string, string | Uint8Array>) {
  const project = await owner.createProject({ files });
  const { url } = JSON.parse(await project.run("deploy --json"));
  const call = (method: string, route: string, body?: unknown) =>
    owner.json(method, `${project.path}/live${route}`, body);
  /** Writes files, and gives the report of their deploy. */
  async function redeploy(changed: typeof files, options = {}) {
    await project.write(changed);
    return owner.json("POST", `${project.path}/commands/deploy`, options);
  }
  return { project, url, call, redeploy, socket: await connect(url) };
}

import { clock } from "../lib/clock.ts";
import type { VisitsApi } from "../protocol/app-host.ts";
import { ApiError } from "../protocol/errors.ts";
import type { ClientBundle, SessionReply } from "../protocol/frame.ts";
import { APP_BASE_HEADER } from "../protocol/objects.ts";
import type { QueryCall } from "./probe-plan.ts";

const ANSWER_MS = 10_000;

/** Gives the reply to one request of Lakebed's protocol, and closes the socket. */
export async function askSocket(
  socket: WebSocket,
  request: object,
): Promise<{ ok?: boolean; error?: string; data?: unknown }> {
  const reply = Promise.withResolvers<object>();
  const cancelTimer = clock.after(ANSWER_MS, () =>
    reply.reject(new ApiError("refused", "The app's socket gave no answer")),
  );
  socket.addEventListener("message", ({ data }) => {
    const frame = JSON.parse(String(data));
    if (frame.id === 1) reply.resolve(frame);
  });
  socket.accept();
  socket.send(JSON.stringify({ ...request, id: 1 }));
  try {
    return await reply.promise;
  } finally {
    cancelTimer();
    socket.close(1000);
  }
}

/**
 * Loads a built-in app as a visitor's browser does: the page, a session, the client, the socket and `queries`. Gives the
 * error of each query that failed, by name.
 */
export async function probeHost(host: VisitsApi, base: string, queries: QueryCall[]): Promise<Map<string, string>> {
  async function request(path: string, method = "GET", headers = {}): Promise<Response> {
    const response = await host.fetch(
      new Request(new URL(path, base), { method, headers: { ...headers, [APP_BASE_HEADER]: base } }),
    );
    if (response.ok || response.webSocket) return response;
    throw new ApiError("refused", `The live app answered ${response.status} at ${path}: ${await response.text()}`);
  }
  await (await request("/")).text();
  const { build } = await (await request("/__lakebed/auth/session", "POST")).json<SessionReply>();
  await (await request(`/__lakebed/client/${build}.json`)).json<ClientBundle>();
  async function ask(frame: object): ReturnType<typeof askSocket> {
    const { webSocket } = await request(`/__lakebed/ws?build=${build}`, "GET", { upgrade: "websocket" });
    return webSocket ? askSocket(webSocket, frame) : {};
  }
  const socket = await ask({ op: "auth.get" });
  if (!socket.ok) throw new ApiError("refused", `The live app's socket failed. ${socket.error ?? ""}`);
  const unanswered = new Map<string, string>();
  for (const call of queries) {
    const { ok, error = "" } = await ask({ op: "query.subscribe", ...call });
    if (!ok) unanswered.set(call.name, error);
  }
  return unanswered;
}

import { type ClientPatch, PATCH_PREFIX, type SessionReply, TOKEN_PARAMETER } from "../../protocol/frame.ts";
import type { AppPlatform } from "../../protocol/platform.ts";
import type { Addresses } from "./addresses.ts";
import { listen, tell } from "./holder.ts";
import { report } from "./reports.ts";

/** A socket whose network is gone can stay open for minutes, unless it is asked. */
const PING_MS = 20_000;

function connect(url: URL, listener: Parameters<AppPlatform["connect"]>[0]): ReturnType<AppPlatform["connect"]> {
  const socket = new WebSocket(url);
  let heard = true;
  const pings = setInterval(() => {
    if (!heard) return close();
    heard = false;
    if (socket.readyState === WebSocket.OPEN) socket.send("ping");
  }, PING_MS);
  function close(): void {
    clearInterval(pings);
    socket.onclose = null;
    socket.onmessage = null;
    socket.close();
    listener.close();
  }
  socket.onopen = listener.open;
  socket.onclose = close;
  socket.onmessage = ({ data }) => {
    heard = true;
    if (data !== "pong") listener.message(data);
  };
  return { send: (frame) => socket.send(frame), close };
}

async function storageRequest(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(path, init);
  if (response.ok) return response;
  const reply = await response.json().catch(() => undefined);
  throw new Error(reply?.error?.message ?? `Storage answered ${response.status}`);
}

export function createPlatform(
  addresses: Addresses,
  initialSession: SessionReply,
  onPatch: (patch: ClientPatch) => void,
): AppPlatform {
  const waiting = new Map<number, PromiseWithResolvers<SessionReply>>();
  let lastId = 0;
  function askForSession(action: "load" | "signIn" | "signOut", returnTo?: string): Promise<SessionReply> {
    const pending = Promise.withResolvers<SessionReply>();
    waiting.set(++lastId, pending);
    tell({ type: "session", id: lastId, action, returnTo: returnTo && addresses.pathOf(returnTo) });
    return pending.promise;
  }
  listen((message) => {
    if (message.type !== "session") return;
    addresses.token = message.session?.token ?? addresses.token;
    if (message.session) waiting.get(message.id)?.resolve(message.session);
    else waiting.get(message.id)?.reject(new Error(message.error));
    waiting.delete(message.id);
  });

  return {
    base: addresses.base,
    initialSession,
    loadSession: () => askForSession("load"),
    signIn: ({ returnTo }) => askForSession("signIn", returnTo),
    signOut: () => askForSession("signOut"),
    connect(listener) {
      const url = new URL(addresses.urlOf("/__lakebed/ws").replace(/^http/, "ws"));
      url.search = String(
        new URLSearchParams({ [TOKEN_PARAMETER]: addresses.token ?? "", build: initialSession.build ?? "" }),
      );
      const message = (frame: string) =>
        frame.startsWith(PATCH_PREFIX) ? onPatch(JSON.parse(frame).patch) : listener.message(frame);
      return connect(url, { ...listener, message });
    },
    leave: (url) => tell({ type: "leave", url }),
    report,
    reload: () => tell({ type: "go", delta: 0 }),
    upload: async (body, options) =>
      (await storageRequest(`/storage?public=${options.public}`, { method: "POST", body })).json(),
    deleteUpload: async (key) => void (await storageRequest(`/storage/${key}`, { method: "DELETE" })),
    uploadUrl: (key) => addresses.urlOf(`/storage/${key}`),
  };
}

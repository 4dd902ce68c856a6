import { type Accounts, type SessionApi, type SlugApi, slugNameOfHost } from "../../protocol/objects.ts";
import { readSettings } from "../../protocol/settings.ts";
import type { Sql } from "../../storage/sql.ts";
import type { Directory, Ports, SocketPool } from "../ports.ts";

export interface HostEnv {
  ACCOUNTS: Accounts;
  SESSIONS: { getByName(projectId: string): SessionApi };
  SLUGS: { getByName(name: string): SlugApi };
}

function hibernatingSockets(state: DurableObjectState): SocketPool {
  state.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
  return {
    list: (tag) => state.getWebSockets(tag),
    accept(...tags) {
      const { 0: webSocket, 1: socket } = new WebSocketPair();
      state.acceptWebSocket(socket, tags);
      return { socket, response: new Response(null, { status: 101, webSocket }) };
    },
    pingedAt: (socket) => state.getWebSocketAutoResponseTimestamp(socket as WebSocket)?.getTime() ?? 0,
    reset: (reason) => state.abort(reason),
  };
}

const directoryOf = (env: HostEnv, projectId: string): Directory => ({
  addressOfProject: () => env.SESSIONS.getByName(projectId).liveAddress(),
  isBuildersHost: async (hostname) => (await env.SLUGS.getByName(slugNameOfHost(hostname)).status()).isBuilders,
  isTrusted: (accountId) => env.ACCOUNTS.getByName(accountId).isTrusted(),
  async isValid(principal) {
    const [accountId = "", credential] = principal.split("/");
    return !credential || env.ACCOUNTS.getByName(accountId).isValid(credential);
  },
});

export function portsOf(state: DurableObjectState, env: HostEnv, sql: Sql): Ports {
  const name = state.id.name ?? "";
  const directory = directoryOf(env, name.split(":")[1] ?? "");
  const alarm = { get: () => state.storage.getAlarm(), set: (at: number) => state.storage.setAlarm(at) };
  return { name, settings: readSettings(env), sql, sockets: hibernatingSockets(state), alarm, directory };
}

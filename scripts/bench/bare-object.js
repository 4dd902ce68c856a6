// The baseline for a live app: a Durable Object with no sandbox, which runs the same queries on an ordinary table,
// and serves the page that it was last sent.
import { DurableObject } from "cloudflare:workers";

export class Bare extends DurableObject {
  #page = "";

  async fetch(request) {
    if (request.method === "PUT") this.#page = await request.text();
    if (!request.headers.has("upgrade")) return new Response(this.#page, { headers: { "content-type": "text/html" } });
    this.ctx.storage.sql.exec(`
      CREATE TABLE IF NOT EXISTS notes (id TEXT PRIMARY KEY, createdAt TEXT, updatedAt TEXT, list TEXT, text TEXT, stars REAL);
      CREATE INDEX IF NOT EXISTS by_creation ON notes (createdAt, id);
      CREATE INDEX IF NOT EXISTS by_list ON notes (list, createdAt, id);
      CREATE TABLE IF NOT EXISTS receipts (key TEXT PRIMARY KEY, at INTEGER, result TEXT) WITHOUT ROWID;
      CREATE INDEX IF NOT EXISTS receipts_by_time ON receipts (at)`);
    const { 0: client, 1: server } = new WebSocketPair();
    this.ctx.acceptWebSocket(server);
    return new Response(null, { status: 101, webSocket: client });
  }

  /** It has one room, and tells its peers who sent a message. */
  #relay(socket, op, { name, room, page, message }) {
    if (op === "channel.join") {
      socket.serializeAttachment({ id: page.slice(0, 16), userId: page, displayName: "Guest", isGuest: true });
      return socket.send(JSON.stringify({ op: "channel.joined" }));
    }
    const frame = JSON.stringify({ op: "channel.message", name, room, from: socket.deserializeAttachment(), message });
    for (const other of this.ctx.getWebSockets()) if (other !== socket) other.send(frame);
  }

  webSocketMessage(socket, message) {
    const { sql } = this.ctx.storage;
    const { op, id, key, args: [list, text] = [], ...channel } = JSON.parse(message);
    if (op.startsWith("channel.")) return this.#relay(socket, op, channel);
    const newest = () =>
      sql.exec("SELECT * FROM notes WHERE list = ? ORDER BY createdAt DESC, id DESC LIMIT 20", list).toArray();
    if (op === "query.subscribe")
      return socket.send(JSON.stringify({ op: "query.result", id, ok: true, data: newest() }));
    if (op !== "mutation.run") return socket.send(JSON.stringify({ id, ok: true }));

    const [row, now] = [crypto.randomUUID(), new Date().toISOString()];
    // As a live app does, it makes sure that a mutation runs once.
    if (sql.exec("SELECT result FROM receipts WHERE key = ?", key).toArray().length > 0) return;
    sql.exec("INSERT INTO notes VALUES (?, ?, ?, ?, ?, 0)", row, now, now, list, text);
    sql.exec("INSERT INTO receipts VALUES (?, ?, ?)", key, Date.now(), row);
    socket.send(JSON.stringify({ op: "mutation.result", id, ok: true, result: row }));
    const others = this.ctx.getWebSockets().filter((other) => other !== socket);
    if (others.length === 0) return;
    const frame = JSON.stringify({ op: "query.result", data: newest() });
    for (const other of others) other.send(frame);
  }
}

export default { fetch: (request, env) => env.BARE.getByName(new URL(request.url).pathname).fetch(request) };

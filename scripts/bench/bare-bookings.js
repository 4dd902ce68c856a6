// The baseline for totals and searches: a Durable Object with no sandbox, the same rows as JSON, and FTS5.
import { DurableObject } from "cloudflare:workers";

const BEST = (where) => `SELECT json FROM words JOIN bookings ON num = words.rowid WHERE words MATCH ? ${where}
  ORDER BY rank LIMIT 20`;

export class BareBookings extends DurableObject {
  fetch() {
    this.ctx.storage.sql.exec(`
      CREATE TABLE IF NOT EXISTS bookings (num INTEGER PRIMARY KEY, json TEXT);
      CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(name, note, content = '', tokenize = 'unicode61 remove_diacritics 2')`);
    const { 0: client, 1: server } = new WebSocketPair();
    this.ctx.acceptWebSocket(server);
    return new Response(null, { status: 101, webSocket: client });
  }

  #answer(name, [given, equal]) {
    const { sql } = this.ctx.storage;
    if (name === "sum") return sql.exec("SELECT total(json ->> 'cents') AS sum FROM bookings").one().sum;
    if (name === "groups") {
      const query = "SELECT json ->> 'week' AS key, count(*) AS count, total(json ->> 'cents') AS sum FROM bookings";
      return sql.exec(`${query} GROUP BY key`).toArray();
    }
    if (name === "search") {
      const match = `"${given.split(" ").join('" "')}"*`;
      const found = equal
        ? sql.exec(BEST("AND json ->> 'ownerId' = ?"), match, equal.ownerId)
        : sql.exec(BEST(""), match);
      return found.toArray().map(({ json }) => JSON.parse(json));
    }
    for (const values of name === "add" ? given : []) {
      const now = new Date().toISOString();
      const json = JSON.stringify({ ...values, id: crypto.randomUUID(), createdAt: now, updatedAt: now });
      const { num } = sql.exec("INSERT INTO bookings (json) VALUES (?) RETURNING num", json).one();
      sql.exec("INSERT INTO words (rowid, name, note) VALUES (?, ?, ?)", num, values.name, values.note);
    }
    return null;
  }

  webSocketMessage(socket, message) {
    const { id, name, args = [] } = JSON.parse(message);
    socket.send(JSON.stringify({ id, ok: true, data: this.#answer(name, args) }));
  }
}

export default { fetch: (request, env) => env.BARE.getByName(new URL(request.url).pathname).fetch(request) };

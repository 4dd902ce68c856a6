// The baseline for jobs: a queue in a Durable Object with no sandbox. Its alarm runs four at once. Each job is marked as
// running, and then writes a JSON row and deletes itself in one transaction, which is stored before the next job starts.
import { DurableObject } from "cloudflare:workers";

export class BareJobs extends DurableObject {
  async fetch(request) {
    const { storage } = this.ctx;
    const { sql } = storage;
    sql.exec(`
      CREATE TABLE IF NOT EXISTS jobs (num INTEGER PRIMARY KEY, id TEXT UNIQUE, state TEXT, due_at INTEGER, args TEXT);
      CREATE INDEX IF NOT EXISTS by_time ON jobs (state, due_at);
      CREATE TABLE IF NOT EXISTS rows (id TEXT PRIMARY KEY, created_at TEXT, json TEXT);
      CREATE INDEX IF NOT EXISTS by_creation ON rows (created_at, id)`);
    if (request.method === "GET") return Response.json(sql.exec("SELECT 1 FROM jobs LIMIT 1").toArray().length);
    const { count, site } = await request.json();
    for (let n = 0; n < count; n++)
      sql.exec(
        "INSERT INTO jobs VALUES (NULL, ?, 'queued', ?, ?)",
        crypto.randomUUID(),
        Date.now(),
        JSON.stringify([n, site]),
      );
    if (request.method === "PUT") await storage.setAlarm(Date.now());
    return new Response();
  }

  async alarm() {
    await Promise.all([1, 2, 3, 4].map(() => this.#work()));
  }

  async #work() {
    const { storage } = this.ctx;
    const next = "SELECT num FROM jobs WHERE state = 'queued' AND due_at <= ? ORDER BY due_at LIMIT 1";
    const claim = () =>
      storage.sql.exec(`UPDATE jobs SET state = 'running' WHERE num = (${next}) RETURNING *`, Date.now()).toArray()[0];
    for (let job = claim(); job; job = claim()) {
      const [n, site] = JSON.parse(job.args);
      const text = site ? await (await fetch(site, { method: "POST", body: job.id })).text() : `Job ${n}`;
      const [id, now] = [crypto.randomUUID(), new Date().toISOString()];
      await storage.transaction(async () => {
        storage.sql.exec(
          "INSERT INTO rows VALUES (?, ?, ?)",
          id,
          now,
          JSON.stringify({ text, id, createdAt: now, updatedAt: now }),
        );
        storage.sql.exec("DELETE FROM jobs WHERE num = ?", job.num);
      });
      await storage.sync();
    }
  }
}

export default { fetch: (request, env) => env.BARE.getByName(new URL(request.url).pathname).fetch(request) };

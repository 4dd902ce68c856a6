import { retryable } from "cloudflare:durable-objects";
import { DurableObject } from "cloudflare:workers";
import pLimit from "p-limit";
import { MIB, withMemory } from "../lib/memory.ts";
import type { PackageApi, PackageId } from "../protocol/packages.ts";
import { readSettings } from "../protocol/settings.ts";
import { migrateBlobs, putBlob, readBlob } from "../storage/blobs.ts";
import { openSql } from "../storage/cloudflare.ts";
import { hasPart, migrate } from "../storage/sql.ts";

const SCHEMA = [
  [
    "CREATE TABLE blocks (kind INTEGER NOT NULL, num INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (kind, num)) STRICT",
    // It is written last, so blocks without it are the remains of a download that was cut short.
    "CREATE TABLE listing (only INTEGER PRIMARY KEY CHECK (only = 1), blob TEXT NOT NULL) STRICT",
    "CREATE TABLE projects (id TEXT PRIMARY KEY) STRICT",
  ],
];

/** Its blocks, and what the streams hold between them. */
const UNPACKING_BYTES = 6 * MIB;

/** One tarball, named by its digest, for all the projects that use it. */
export class Package extends DurableObject<object> implements PackageApi {
  readonly #sql = openSql(this.ctx.storage);
  readonly #inTurn = pLimit(1);

  // Each gives the same when it runs twice.
  static {
    const { hold, block, release } = Package.prototype;
    retryable(hold, block, release);
  }

  hold(id: PackageId, projectId: string): Promise<Uint8Array> {
    return this.#inTurn(async () => {
      await migrateBlobs(this.#sql);
      await migrate(this.#sql, "package", SCHEMA);
      const listing = await this.#sql.get<{ blob: string }>("SELECT blob FROM listing");
      await this.#sql.run("INSERT OR IGNORE INTO projects VALUES (?)", projectId);
      if (listing) return readBlob(this.#sql, listing.blob);
      return this.#download(id).catch(async (error) => {
        await this.ctx.storage.deleteAll();
        throw error;
      });
    });
  }

  async #download(id: PackageId): Promise<Uint8Array> {
    const [{ Registry }, { unpack }] = await Promise.all([import("./registry.ts"), import("./tarball.ts")]);
    await this.#sql.run("DELETE FROM blocks");
    const response = await new Registry(readSettings(this.env).NPM_REGISTRY).tarball(id);
    // The lease starts only now, or a silent registry would keep every project's builds waiting for memory.
    const files = await withMemory(UNPACKING_BYTES, () =>
      unpack(id, response, (...row) => this.#sql.run("INSERT INTO blocks VALUES (?, ?, ?)", ...row)),
    );
    const listing = new TextEncoder().encode(JSON.stringify(files));
    await this.#sql.transaction(async (transaction) =>
      transaction.run("INSERT INTO listing VALUES (1, ?)", await putBlob(transaction, listing)),
    );
    return listing;
  }

  async block(kind: number, num: number): Promise<Uint8Array> {
    const query = "SELECT bytes FROM blocks WHERE kind = ? AND num = ?";
    const row = await this.#sql.get<{ bytes: Uint8Array }>(query, kind, num);
    if (!row) throw new Error(`A package lacks its block ${kind}:${num}`);
    return row.bytes;
  }

  release(projectId: string): Promise<void> {
    return this.#inTurn(async () => {
      if (!(await hasPart(this.#sql, "package"))) return;
      await this.#sql.run("DELETE FROM projects WHERE id = ?", projectId);
      if (!(await this.#sql.get("SELECT 1 FROM projects"))) await this.ctx.storage.deleteAll();
    });
  }
}

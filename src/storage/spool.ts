import { createHash } from "node:crypto";
import { randomId } from "../lib/digest.ts";
import { Pace } from "../lib/pace.ts";
import { CHUNK_BYTES, hasBlob, msToStore } from "./blobs.ts";
import { BlobRanges, type Ranged } from "./ranges.ts";
import type { SqlExecutor } from "./sql.ts";

/** No hash starts so. */
const PREFIX = "spool:";

/** Deletes what a crash left. Call it as an object starts. */
export const dropSpools = (sql: SqlExecutor): Promise<void> =>
  sql.run("DELETE FROM blob_chunks WHERE hash > ? AND hash < ?", PREFIX, `${PREFIX}~`);

/** A content too large for memory, which is written a piece at a time. It is deleted again unless it becomes a blob. */
export class Spool {
  readonly #sql: SqlExecutor;
  readonly #name = PREFIX + randomId(8);
  readonly #hash = createHash("sha256");
  readonly #chunk = new Uint8Array(CHUNK_BYTES);
  #size = 0;
  #parts = 0;

  private constructor(sql: SqlExecutor) {
    this.#sql = sql;
  }

  static async during<T>(sql: SqlExecutor, work: (spool: Spool) => Promise<T>): Promise<T> {
    const spool = new Spool(sql);
    try {
      return await work(spool);
    } finally {
      for (let part = 0; part < spool.#parts; part++) {
        await sql.run("DELETE FROM blob_chunks WHERE hash = ? AND part = ?", spool.#name, part);
        await new Pace().spend(msToStore(CHUNK_BYTES) / 4);
      }
    }
  }

  get size(): number {
    return this.#size;
  }

  async write(bytes: Uint8Array): Promise<void> {
    for (let rest = bytes; rest.length > 0; ) {
      const filled = this.#size % CHUNK_BYTES;
      const piece = rest.subarray(0, CHUNK_BYTES - filled);
      this.#chunk.set(piece, filled);
      this.#size += piece.length;
      rest = rest.subarray(piece.length);
      if (this.#size % CHUNK_BYTES === 0) await this.#store(this.#chunk);
    }
  }

  async #store(chunk: Uint8Array): Promise<void> {
    this.#hash.update(chunk);
    await this.#sql.run("INSERT INTO blob_chunks VALUES (?, ?, ?)", this.#name, this.#parts++, chunk);
    await new Pace().spend(msToStore(chunk.length));
  }

  /** Ends the writing, and gives what was written. */
  async finish(): Promise<Ranged> {
    const rest = this.#size - this.#parts * CHUNK_BYTES;
    if (rest > 0 || this.#parts === 0) await this.#store(this.#chunk.subarray(0, rest));
    return new BlobRanges(this.#sql).open(this.#name, this.#size);
  }

  /** After `finish`, makes it a blob and gives its hash. Call it in the transaction that records that hash. */
  async keep(transaction: SqlExecutor): Promise<string> {
    const hash = this.#hash.digest("hex");
    if (await hasBlob(transaction, hash)) return hash;
    for (let part = 0; part < this.#parts; part++) {
      await transaction.run("UPDATE blob_chunks SET hash = ? WHERE hash = ? AND part = ?", hash, this.#name, part);
      await new Pace().spend(msToStore(CHUNK_BYTES) / 2);
    }
    return hash;
  }
}

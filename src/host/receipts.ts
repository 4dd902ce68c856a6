import { clock } from "../lib/clock.ts";
import { ApiError } from "../protocol/errors.ts";
import { MAX_STORED_VALUE_BYTES } from "../protocol/limits.ts";
import type { Receipt } from "../runtime/capsule.ts";

const KEPT_MS = 24 * 60 * 60 * 1000;
const SWEEP_EVERY_MS = 60_000;
/** A busy day leaves millions, so each later mutation deletes a few. */
const SWEPT_AT_ONCE = 50;

/** Remembers mutations with their results, so that a client that sends one again is given its result. */
export class Receipts {
  #sweptAt = 0;

  of(userId: string, clientKey: string): Receipt {
    const key = `${userId} ${clientKey}`;
    return {
      async find(sql) {
        const found = await sql.get<{ result: string | null }>("SELECT result FROM receipts WHERE key = ?", key);
        if (found?.result === null)
          throw new ApiError("too_large", "This mutation has run, but its result was too large to keep");
        return found && JSON.parse(found.result);
      },
      keep: async (transaction, value) => {
        const now = clock.now();
        const result = JSON.stringify({ value });
        const fits = Buffer.byteLength(result) < MAX_STORED_VALUE_BYTES - 1000;
        await transaction.run("INSERT INTO receipts VALUES (?, ?, ?)", key, now, fits ? result : null);
        if (now - this.#sweptAt < SWEEP_EVERY_MS) return;
        const swept = await transaction.runCounted(
          `DELETE FROM receipts WHERE key IN (SELECT key FROM receipts WHERE at < ? LIMIT ${SWEPT_AT_ONCE})`,
          now - KEPT_MS,
        );
        if (swept < SWEPT_AT_ONCE) this.#sweptAt = now;
      },
    };
  }
}

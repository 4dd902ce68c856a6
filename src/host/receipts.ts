import { ApiError } from "../protocol/errors.ts";
import { MAX_STORED_VALUE_BYTES } from "../protocol/limits.ts";
import type { Receipt } from "../runtime/capsule.ts";

const KEPT_MS = 24 * 60 * 60 * 1000;

/** Remembers a mutation with its result, so that a client that sends it again is given that result. */
export function receiptFor(userId: string, clientKey: string): Receipt {
  const key = `${userId} ${clientKey}`;
  return {
    async find(transaction) {
      const found = await transaction.get<{ result: string | null }>("SELECT result FROM receipts WHERE key = ?", key);
      if (found?.result === null)
        throw new ApiError("too_large", "This mutation has run, but its result was too large to keep");
      return found && JSON.parse(found.result);
    },
    async keep(transaction, value) {
      const result = JSON.stringify({ value });
      const fits = Buffer.byteLength(result) < MAX_STORED_VALUE_BYTES - 1000;
      await transaction.run("DELETE FROM receipts WHERE at < ?", Date.now() - KEPT_MS);
      await transaction.run("INSERT INTO receipts VALUES (?, ?, ?)", key, Date.now(), fits ? result : null);
    },
  };
}

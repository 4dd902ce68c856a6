import { ApiError } from "../protocol/errors.ts";

export const MAX_ROW_BYTES = 1_000_000;

/** The size of a row, which must be within the limit. */
export function checkedBytes(table: string, json: string): number {
  const bytes = Buffer.byteLength(json);
  if (bytes <= MAX_ROW_BYTES) return bytes;
  throw new ApiError(
    "bad_request",
    `One row of ${table} holds at most ${MAX_ROW_BYTES} bytes, in all its fields as JSON. Split it into several rows, and keep files in storage`,
  );
}

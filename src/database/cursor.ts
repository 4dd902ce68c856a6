import { createHmac } from "node:crypto";
import { sameSecret } from "../lib/digest.ts";
import { ApiError } from "../protocol/errors.ts";

/** `scope` names the index, range and order, so that a cursor fits no other query. */
export function signCursor(secret: string, scope: string, key: Buffer): string {
  const signature = createHmac("sha256", secret).update(`${scope}\0`).update(key).digest("base64url").slice(0, 22);
  return `v1.${key.toString("base64url")}.${signature}`;
}

export function readCursor(secret: string, scope: string, cursor: string): Buffer {
  const key = Buffer.from(cursor.split(".")[1] ?? "", "base64url");
  if (sameSecret(cursor, signCursor(secret, scope, key))) return key;
  throw new ApiError(
    "bad_request",
    "This cursor is not from this index, range and order. Start again with cursor: null",
  );
}

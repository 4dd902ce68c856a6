import { hash, randomBytes, timingSafeEqual } from "node:crypto";

export const sha256Hex = (data: string | Uint8Array): string => hash("sha256", data);

/** Compares two secrets in constant time, whatever their lengths. */
export function sameSecret(a: string, b: string): boolean {
  return timingSafeEqual(hash("sha256", a, "buffer"), hash("sha256", b, "buffer"));
}

/** An unguessable string of hex digits. */
export const randomId = (bytes: number): string => randomBytes(bytes).toString("hex");

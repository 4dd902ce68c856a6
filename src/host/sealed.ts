import { hash } from "node:crypto";
import { EncryptJWT, jwtDecrypt } from "jose";
import type { AppContext } from "./context.ts";

const keyOf = (c: AppContext, purpose: string) => hash("sha256", `${purpose}:${c.env.app.keys.secret}`, "buffer");

/** A value that only this app's host can read, for a browser to carry. */
export const seal = (c: AppContext, purpose: string, value: unknown, seconds: number): Promise<string> =>
  new EncryptJWT({ value })
    .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
    .setExpirationTime(`${seconds}s`)
    .encrypt(keyOf(c, purpose));

/** `undefined` when it has expired, or was not sealed here for this purpose. */
export const unseal = <Value>(c: AppContext, purpose: string, sealed = ""): Promise<Value | undefined> =>
  jwtDecrypt<{ value: Value }>(sealed, keyOf(c, purpose)).then(
    ({ payload }) => payload.value,
    () => undefined,
  );

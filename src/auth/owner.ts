// How an app's owner signs in without the builder. Only the project's owner is let ask for these.

import { APP_OWNER } from "../protocol/app.ts";
import { ApiError } from "../protocol/errors.ts";
import { INVALID_EMAIL, normalEmail } from "./addresses.ts";
import { Attempt, passwordFields } from "./attempt.ts";
import { NO_PASSWORD } from "./linking.ts";
import type { PasswordHash } from "./passwords.ts";
import type { Parts } from "./place.ts";
import { AccountRefusal } from "./refusal.ts";
import { newStamp, type Users } from "./users.ts";

const NO_WAY_IN = { isVerified: false, googleId: null, ...NO_PASSWORD };

/** An account that held the address is never merged in, since someone else may know its password. */
async function freeAddress(users: Users, email: string): Promise<void> {
  const holder = await users.holderOf(email);
  if (holder?.state === "invited") await users.remove(holder);
  else if (holder) await users.change(holder, { heldEmail: null });
}

async function changeOwner({ users, codes, place }: Parts, email: string | null, hash?: PasswordHash): Promise<void> {
  const { userId: id, displayName: name } = APP_OWNER;
  const before = await users.transaction(async (inside) => {
    const owner = (await inside.byId(id)) ?? (await inside.add({ id, name, stamp: "", seenAt: null }));
    const isMoved = owner.email !== email;
    if (!isMoved && !hash) return undefined;
    if (isMoved && email) await freeAddress(inside, email);
    await inside.change(owner, {
      ...(isMoved && { email, heldEmail: email, ...NO_WAY_IN }),
      ...(hash && passwordFields(hash)),
      // Before it has an address, its only sessions are the builder's.
      stamp: owner.email ? newStamp() : owner.stamp,
    });
    return owner;
  });
  if (!before) return;
  await codes.revoke(id, before.email);
  place.onChange?.();
}

const asBadRequest = (error: unknown): never => {
  if (!(error instanceof AccountRefusal)) throw error;
  throw error.code === "too_many_tries"
    ? new ApiError("rate_limited", error.message)
    : new ApiError("bad_request", `password: ${error.message}`);
};

/** The owner's account holds the address from now on, so proof of it leads there, and signing up with it does not. */
export async function setOwnerSignIn(parts: Parts, typed: string, password?: string): Promise<void> {
  const email = normalEmail(typed);
  if (!email) throw new ApiError("bad_request", `email: ${INVALID_EMAIL}`);
  if (password === undefined) return changeOwner(parts, email);
  if (!parts.place.app()?.manifest.auth?.email)
    throw new ApiError("refused", "This app has no passwords. Add `auth: { email: true }` to its capsule, and deploy");
  await changeOwner(parts, email, await new Attempt(parts, undefined, "").hashNew(password, email).catch(asBadRequest));
}

/** Leaves "Open as owner" as the only way in. */
export const revokeOwnerSignIn = (parts: Parts): Promise<void> => changeOwner(parts, null);

import { type Identity, testUser } from "../protocol/app.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Dialect } from "../protocol/sdk.ts";
import { testRolesFlaw } from "../protocol/test-roles.ts";

export const GUEST = "guest";

/** In a `capsule/*` app, "Ann:staff,coach" is Ann with those roles. */
export async function browsingUser(word: string, dialect: Dialect | undefined): Promise<Identity> {
  if (word === GUEST) return (await import("../checks/headless-page.ts")).scratchGuest();
  const [, name, listed] = (dialect === "capsule" && /^([^:]+):(.*)$/.exec(word)) || [];
  if (name === undefined || listed === undefined) return testUser(word);
  const roles = listed.split(",").map((role) => role.trim());
  const flaw = name === GUEST ? "A guest has no roles. Name a user, as in Ann:staff" : testRolesFlaw(roles);
  if (flaw) throw new ApiError("bad_request", flaw);
  return testUser(name, roles);
}

import type { ScratchApp } from "../checks/scratch-app.ts";
import { type Identity, testUser } from "../protocol/app.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Dialect } from "../protocol/sdk.ts";
import { CODE_DIGITS } from "../protocol/sign-in.ts";
import { testRolesFlaw } from "../protocol/test-roles.ts";

export const GUEST = "guest";

/** In a `capsule/*` app, "Ann:staff,coach" is Ann with those roles. */
export async function browsingUser(word: string, dialect: Dialect | undefined): Promise<Identity> {
  if (word === GUEST) return (await import("../checks/simulated-visit.ts")).scratchGuest();
  const [, name, listed] = (dialect === "capsule" && /^([^:]+):(.*)$/.exec(word)) || [];
  if (name === undefined || listed === undefined) return testUser(word);
  const roles = listed.split(",").map((role) => role.trim());
  const flaw = name === GUEST ? "A guest has no roles. Name a user, as in Ann:staff" : testRolesFlaw(roles);
  if (flaw) throw new ApiError("bad_request", flaw);
  return testUser(name, roles);
}

const CODE_WORD = "{code}";
const CODE_LINE = new RegExp(`^\\d{${CODE_DIGITS}}$`, "m");

/** Puts the newest emailed code in the place of `{code}`. Gives `undefined` where there is none. */
export async function withCode<Step extends object>(step: Step, app: ScratchApp): Promise<Step | undefined> {
  if (!("value" in step) || step.value !== CODE_WORD) return step;
  const value = (await app.listMail()).flatMap(({ text }) => CODE_LINE.exec(text)?.[0] ?? []).at(-1);
  return value === undefined ? undefined : { ...step, value };
}

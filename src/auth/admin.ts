import { ApiError } from "../protocol/errors.ts";
import { MAX_ROLES, OWNER_ROLE, ROLE_NAME, ROLE_NAME_RULE } from "../protocol/roles.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { INVALID_EMAIL, normalEmail } from "./addresses.ts";
import type { OwnersCode } from "./codes.ts";
import { isOwner, nameFor } from "./linking.ts";
import { revokeOwnerSignIn, setOwnerSignIn } from "./owner.ts";
import type { Parts } from "./place.ts";
import { newStamp, type User, type Users } from "./users.ts";
import { identityOf } from "./visitors.ts";

export const endSessions = ({ users }: Parts, user: User): Promise<User> => users.change(user, { stamp: newStamp() });

export async function deleteAccount({ users, codes, place }: Parts, user: User, skipHook = false): Promise<void> {
  if (isOwner(user)) throw new ApiError("refused", "The owner's account cannot be deleted");
  const app = place.app();
  const mayHaveRows = user.state !== "invited" && !skipHook;
  if (mayHaveRows && !app)
    throw new ApiError("conflict", "The app is not being served, so it cannot remove this user's rows");
  // The hook waits for its turn among the app's writes, and a block or a reset may come first.
  async function remove(inside: Users, transaction: SqlExecutor): Promise<void> {
    if ((await inside.byId(user.id))?.stamp !== user.stamp)
      throw new ApiError("conflict", "This account has changed just now, and was not deleted");
    await inside.remove(user);
    await place.forgetPayer(transaction, user.id);
  }
  if (mayHaveRows && app?.manifest.auth?.onAccountDelete) {
    await place.deleteRows(identityOf(user), (transaction) => remove(users.in(transaction), transaction));
    await place.onOutdated(user.id);
  } else await users.transaction(remove);
  await codes.revoke(user.id, user.heldEmail);
}

function checkedEmail(typed: string): string {
  const email = normalEmail(typed);
  if (!email) throw new ApiError("bad_request", INVALID_EMAIL);
  return email;
}

function checkedRoles(names: string[]): string[] {
  const roles = [...new Set(names)];
  if (!roles.every((role) => ROLE_NAME.test(role))) throw new ApiError("bad_request", ROLE_NAME_RULE);
  if (roles.includes(OWNER_ROLE))
    throw new ApiError("bad_request", `Only the app's owner has the role "${OWNER_ROLE}"`);
  if (roles.length > MAX_ROLES.ofUser)
    throw new ApiError("bad_request", `An account has at most ${MAX_ROLES.ofUser} roles`);
  return roles;
}

/** What an app's owner does to its accounts. Each change reaches open sockets before it returns. */
export class AccountsAdmin {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /**
   * The roles go to whoever proves the address or enters the code, and never to an account that only claims the address.
   * There is no code where an account holds it already, or where the app has only Google.
   */
  async invite(typed: string, roles: string[]): Promise<{ userId: string } & Partial<OwnersCode>> {
    const { users, codes, place } = this.#parts;
    const email = checkedEmail(typed);
    const user = await users.transaction(async (inside) => {
      const holder = await inside.holderOf(email);
      if (holder && isOwner(holder))
        throw new ApiError("refused", "This address is the owner's, who has every role already");
      const all = { roles: checkedRoles([...(holder?.roles ?? []), ...roles]) };
      if (holder) return inside.change(holder, all);
      return inside.add({ email, heldEmail: email, name: nameFor(email), state: "invited", seenAt: null, ...all });
    });
    place.onChange?.();
    const hasCode = user.state === "invited" && place.app()?.manifest.auth?.email;
    return { userId: user.id, ...(hasCode && (await codes.issueLong("invitation", user.id, email))) };
  }

  /** The password stays as it is until the code is used. */
  async issueReset(userId: string): Promise<OwnersCode> {
    this.#requirePasswords();
    const { email, state } = await this.#find(userId);
    if (!email) throw new ApiError("refused", "This account has no email address to sign in with");
    if (state === "blocked") throw new ApiError("refused", "This account is blocked. Unblock it first");
    return this.#parts.codes.issueLong(state === "invited" ? "invitation" : "ownersReset", userId, email);
  }

  async changeRoles(userId: string, given: string[], taken: string[]): Promise<void> {
    await this.#parts.users.transaction(async (inside) => {
      const user = await this.#find(userId, inside);
      const roles = checkedRoles([...user.roles, ...given].filter((role) => !taken.includes(role)));
      await inside.change(user, { roles });
    });
  }

  /** Its sessions stay ended once it is unblocked. */
  async setBlocked(userId: string, isBlocked: boolean): Promise<void> {
    const { users, codes } = this.#parts;
    const user = await this.#find(userId);
    if (isBlocked === (user.state === "blocked")) return;
    if (isOwner(user)) throw new ApiError("refused", "The owner's account cannot be blocked");
    const unblocked = user.seenAt === null ? "invited" : "active";
    await users.change(user, { state: isBlocked ? "blocked" : unblocked, stamp: newStamp() });
    await codes.revoke(userId);
  }

  async signOutEverywhere(userId: string): Promise<void> {
    await endSessions(this.#parts, await this.#find(userId));
  }

  /** `skipHook` is for when `onAccountDelete` throws, or cannot run. The user's rows then stay. */
  async remove(userId: string, { skipHook = false } = {}): Promise<void> {
    await deleteAccount(this.#parts, await this.#find(userId), skipHook);
  }

  setOwnerSignIn(email: string, password?: string): Promise<void> {
    return setOwnerSignIn(this.#parts, email, password);
  }

  revokeOwnerSignIn(): Promise<void> {
    return revokeOwnerSignIn(this.#parts);
  }

  #requirePasswords(): void {
    if (!this.#parts.place.app()?.manifest.auth?.email)
      throw new ApiError("refused", "This app has no passwords. Add `auth: { email: true }` to its capsule");
  }

  async #find(userId: string, users = this.#parts.users): Promise<User> {
    const user = await users.byId(userId);
    if (!user || user.state === "deleted") throw new ApiError("not_found", "There is no such account");
    return user;
  }
}

import { clock, msSince } from "../lib/clock.ts";
import { APP_OWNER, type Identity } from "../protocol/app.ts";
import { ApiError, parseInput } from "../protocol/errors.ts";
import type { AccountErrorCode, SignInState } from "../protocol/sign-in.ts";
import { isGuestError } from "../sandbox/errors.ts";
import { perform } from "./actions.ts";
import { networkOf } from "./addresses.ts";
import { AccountsAdmin } from "./admin.ts";
import { Attempt } from "./attempt.ts";
import { Codes } from "./codes.ts";
import { recordGoogleUser, type SignedIn } from "./linking.ts";
import { Hasher } from "./passwords.ts";
import type { AccountsPlace, Parts } from "./place.ts";
import { AccountRefusal } from "./refusal.ts";
import { Request } from "./requests.ts";
import { clearAuth } from "./schema.ts";
import { Tries } from "./tries.ts";
import { isGoogleId, type User, Users } from "./users.ts";
import { endOf, identityOf, type Visitor } from "./visitors.ts";

/** A visit is written down at most this often. */
const SEEN_MS = 60 * 60_000;

/** A `visitor` of `null` becomes a new guest. */
export type AccountAnswer =
  { visitor: Visitor | null } | { challenge: string } | { error: { code: AccountErrorCode; message: string } };

/** What one of the app's hooks throws is told as a mutation's is. */
function asRefusal(error: unknown): never {
  throw isGuestError(error) ? new ApiError("refused", error.message) : error;
}

/** One app's accounts. It knows nothing of HTTP or tokens, so an AppHost and a check share it. */
export class Accounts {
  readonly admin: AccountsAdmin;
  readonly #parts: Parts;

  constructor(given: AccountsPlace) {
    const place: AccountsPlace = {
      ...given,
      moveRows: (from, to) => given.moveRows(from, to).catch(asRefusal),
      deleteRows: (account, forget) => given.deleteRows(account, forget).catch(asRefusal),
    };
    const { sql, space, secret } = place;
    const [users, codes, tries] = [
      new Users(sql, space, place.onOutdated),
      new Codes(sql, space),
      new Tries(sql, space),
    ];
    this.#parts = { place, users, codes, tries, hasher: new Hasher(secret) };
    this.admin = new AccountsAdmin(this.#parts);
  }

  /**
   * Answers an `AccountRequest`, and gives a guest's rows to the account that they sign in to. `network` is the visitor's
   * network address, and is empty in a check. It may also throw an `ApiError`.
   */
  async answer(body: unknown, { visitor, network }: { visitor?: Visitor; network: string }): Promise<AccountAnswer> {
    const { place } = this.#parts;
    const request = parseInput(Request, body);
    const attempt = new Attempt(this.#parts, visitor, networkOf(network));
    try {
      const outcome = await perform(attempt, request);
      if ("challenge" in outcome) return outcome;
      if (!outcome.user) return { visitor: null };
      const user = await attempt.noteSignIn(outcome.user);
      const identity = identityOf(user, "email");
      place.onChange?.();
      if (visitor?.identity.kind === "guest") await place.moveRows(visitor.identity.userId, identity);
      return { visitor: { identity, stamp: user.stamp, since: clock.now() } };
    } catch (error) {
      if (error instanceof AccountRefusal) return { error: { code: error.code, message: error.message } };
      throw error;
    }
  }

  /** A session with its account's present roles and address, or `undefined` once it has ended. */
  async current<Known extends Visitor>(visitor: Known): Promise<Known | undefined> {
    const { users } = this.#parts;
    const { identity, stamp = "" } = visitor;
    if (identity.kind === "guest") return visitor;
    if ((endOf(visitor) ?? Number.POSITIVE_INFINITY) <= clock.now()) return undefined;
    let user = await users.byGoogleId(identity.userId);
    if (!user) {
      // Only a token from before its user was recorded has no row and no stamp.
      if (stamp || !isGoogleId(identity.userId)) return undefined;
      if (!this.#recordsUsers) return visitor;
      user = await this.#record(identity, false);
    }
    // A Google user's own sessions do not follow them into an account that they have joined.
    if (user.id !== identity.userId || user.state !== "active" || user.stamp !== stamp) return undefined;
    if (msSince(user.seenAt ?? 0) > SEEN_MS) await users.change(user, { seenAt: clock.now() });
    return { ...visitor, identity: this.#identityIn({ ...visitor, identity }, user) };
  }

  /** For someone who has come back from Google. It throws `forbidden` if they are blocked. */
  async admitGoogleUser(identity: SignedIn): Promise<Visitor> {
    const { users, codes, place } = this.#parts;
    const known = await users.byGoogleId(identity.userId);
    if (!known && !this.#recordsUsers) return { identity };
    const user = await this.#record(identity, true);
    const admitted = { identity: identityOf(user), stamp: user.stamp, since: clock.now() };
    if (user.id !== identity.userId && known?.id !== user.id) {
      await codes.revoke(user.id);
      // They may have rows from a time when the app recorded no users.
      await place.moveRows(identity.userId, admitted.identity);
    }
    return admitted;
  }

  /** A test user keeps their id, whoever has their address. */
  async admitTestUser(identity: Identity): Promise<Visitor> {
    if (identity.kind === "guest") return { identity };
    if (!this.#recordsUsers && !(await this.#parts.users.byId(identity.userId))) return { identity };
    const user = await this.#record(identity, false);
    const visitor = { identity, stamp: user.stamp, testRoles: identity.roles };
    return { ...visitor, identity: this.#identityIn(visitor, user) };
  }

  /** For "Open as owner". */
  admitOwner(): Promise<Visitor> {
    return this.admitTestUser(APP_OWNER);
  }

  /** What `<SignIn>` can offer this visitor. A `lakebed/*` app has none. */
  async stateOf(identity: Identity): Promise<SignInState | undefined> {
    const { place, users } = this.#parts;
    if (!this.#recordsUsers) return undefined;
    const email = place.app()?.manifest.auth?.email ?? false;
    const google = place.hasGoogle || (place.hasTestUsers && !email);
    const methods = { email, codes: await place.canMail(), google };
    if (identity.kind === "guest") return { methods, hasAccount: false, hasPassword: false };
    const user = await users.byId(identity.userId);
    const hasAccount = identity.provider === "email" || (!place.hasTestUsers && Boolean(user?.googleId));
    return { methods, hasAccount, hasPassword: Boolean(user?.password) };
  }

  /** Forgets every account. It is never asked of a live app. */
  async clear(): Promise<void> {
    const { place, users } = this.#parts;
    const outdated = await users.idsUnlikeNew();
    await clearAuth(place.sql, place.space);
    for (const id of outdated) await place.onOutdated(id);
    place.onChange?.();
  }

  /** A `lakebed/*` app keeps no list. One that a rollback has made so still honours the blocks in its list. */
  get #recordsUsers(): boolean {
    return this.#parts.place.app()?.dialect === "capsule";
  }

  /** A test user is as their session describes them, and also has the roles that their account has been given. */
  #identityIn({ identity, since, testRoles = [] }: Visitor & { identity: SignedIn }, user: User): SignedIn {
    if (!this.#parts.place.hasTestUsers || since !== undefined) return identityOf(user, identity.provider);
    return { ...identity, roles: [...new Set([...user.roles, ...testRoles])] };
  }

  async #record(identity: SignedIn, mayJoin: boolean): Promise<User> {
    const { users, place } = this.#parts;
    const user = await users
      .transaction((inside) => recordGoogleUser(inside, identity, mayJoin))
      .catch((error: unknown) => {
        throw error instanceof AccountRefusal ? new ApiError("forbidden", error.message) : error;
      });
    place.onChange?.();
    return user;
  }
}

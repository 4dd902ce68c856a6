// What each of a visitor's requests does.

import type { AccountRequest } from "../protocol/sign-in.ts";
import { requireEmail } from "./addresses.ts";
import { deleteAccount, endSessions } from "./admin.ts";
import { type Attempt, passwordFields } from "./attempt.ts";
import { answerOf } from "./codes.ts";
import {
  accountAt,
  earlierAccount,
  handToProver,
  merge,
  nameFor,
  reclaimedAccountAt,
  takeAddress,
  unlessBlocked,
} from "./linking.ts";
import { AccountRefusal, signedOut } from "./refusal.ts";
import type { User, Users } from "./users.ts";
import { identityOf } from "./visitors.ts";

/** The account that the visitor now has, `null` for none, or what they must answer with a code. */
export type Outcome = { user: User | null } | { challenge: string };

type Asked<Action> = Extract<AccountRequest, { action: Action }>;

const unavailable = (message: string) => new AccountRefusal("unavailable", message);

/**
 * With mail, nothing is stored under the address until its code is entered. Without, every new pair of address and
 * password is a new account. Either way a stranger sees the same, whoever has the address.
 */
async function signUp(attempt: Attempt, { password, name, ...typed }: Asked<"signUp">): Promise<Outcome> {
  const { place, users } = attempt.parts;
  const email = requireEmail(typed.email);
  if (await place.canMail())
    return attempt.sendCode({ purpose: "signUp", email, name, hash: await attempt.hashNew(password, email) });
  await attempt.checkNewPassword(password, email);
  const { user: known, hash } = await attempt.tryPassword(email, password);
  // The same form may have been sent twice at once.
  const findOrAdd = async (inside: Users) =>
    (await inside.byPassword(email, hash)) ??
    inside.add({ email, name: nameFor(email, name), ...passwordFields(hash) });
  return { user: unlessBlocked(known ?? (await users.transaction(findOrAdd))) };
}

async function signIn(attempt: Attempt, { email, password }: Asked<"signIn">): Promise<Outcome> {
  const { user } = await attempt.tryPassword(requireEmail(email), password);
  if (!user) throw new AccountRefusal("wrong_password", "The email address or the password is wrong");
  return { user: unlessBlocked(user) };
}

/** Someone has shown that this account and its address are both theirs. If another holds the address, the two become one. */
async function verify({ parts }: Attempt, userId: string, email: string): Promise<User> {
  const { place, users } = parts;
  async function fresh(inside: Users, id: string): Promise<User> {
    const user = unlessBlocked(await inside.byId(id));
    if (user?.email !== email) throw signedOut();
    return user;
  }
  const { user, holder } = await users.transaction(async (inside) => {
    const user = await takeAddress(inside, await fresh(inside, userId), email);
    return { user, holder: await handToProver(inside, unlessBlocked(await inside.holderOf(email)) ?? user) };
  });
  if (holder.id === user.id) return user;
  // The rows go first. After a crash between the two, verifying again finishes it.
  await place.moveRows(user.id, identityOf(holder));
  return users.transaction(async (inside) =>
    merge(inside, await fresh(inside, user.id), await fresh(inside, holder.id)),
  );
}

async function enterCode(attempt: Attempt, { earlier, ...answer }: Asked<"enterCode">): Promise<Outcome> {
  const { users, codes } = attempt.parts;
  const found = await codes.check(answer, "signUp", "signIn", "verify");
  const { email, userId, hash, name } = found;
  if (userId && userId !== (await attempt.ownAccount()).id) throw signedOut();
  // Signing up with an account's own password shows that it is theirs, as being signed in to it does.
  const own = userId ?? (hash && (await users.byPassword(email, hash))?.id);
  // Only they know whether they made it or a stranger did. The code stays good for their answer.
  if (!own && !earlier && (await earlierAccount(users, email)))
    throw new AccountRefusal(
      "earlier_account",
      "An account was made with this address before, and never confirmed. If it is yours, you can use it, and its old password then stops working",
    );
  await codes.spend(found);
  const verified = own ? await verify(attempt, own, email) : undefined;
  const find = (inside: Users) => (earlier === "take" ? reclaimedAccountAt : accountAt)(inside, email, name);
  if (hash && verified?.password !== hash.password) return { user: await attempt.setPassword(hash, find) };
  if (verified) return { user: verified };
  const user = await users.transaction(find);
  // The owner may have issued one to whoever had the account until now.
  if (!user.password) await codes.revoke(user.id);
  return { user };
}

async function reset(attempt: Attempt, { password, ...answer }: Asked<"reset">): Promise<Outcome> {
  const { codes } = attempt.parts;
  const found = await codes.check(answer, "reset");
  const hash = await attempt.hashNew(password, found.email);
  await codes.spend(found);
  return { user: await attempt.setPassword(hash, (users) => reclaimedAccountAt(users, found.email)) };
}

/** The account that an invited person had made for themselves, if they are signed in to it or have chosen its password. */
async function accountOfInvited(attempt: Attempt, email: string, password: string): Promise<User | undefined> {
  if (!(await attempt.parts.users.firstClaimantOf(email))) return undefined;
  const unlessRefused = (error: unknown) => {
    if (!(error instanceof AccountRefusal)) throw error;
  };
  const signedIn = await attempt.ownAccount().catch(unlessRefused);
  if (signedIn?.email === email && !signedIn.googleId) return signedIn;
  return (await attempt.tryPassword(email, password).catch(unlessRefused))?.user;
}

async function redeem(attempt: Attempt, { code, password, name }: Asked<"redeem">): Promise<Outcome> {
  const { codes } = attempt.parts;
  const found = await codes.check(answerOf(code), "invitation", "ownersReset");
  const hash = await attempt.hashNew(password, found.email);
  const own = found.purpose === "invitation" ? await accountOfInvited(attempt, found.email, password) : undefined;
  await codes.spend(found);
  const user = await attempt.setPassword(hash, async (users) => {
    const issuedFor = unlessBlocked(await users.byId(found.userId ?? ""));
    // An invitation that has been taken up another way must not stay behind as a reset.
    if (issuedFor?.email !== found.email || (found.purpose === "invitation" && issuedFor.state !== "invited"))
      throw new AccountRefusal("wrong_code", "This code is no longer needed. Sign in, or ask for a new one");
    if (own?.state === "active") return takeAddress(users, own, found.email, own.isVerified);
    return users.change(issuedFor, { state: "active", name: name || issuedFor.name });
  });
  return { user };
}

async function ownAddress(attempt: Attempt): Promise<{ userId: string; email: string }> {
  const { id: userId, email } = await attempt.ownAccount();
  if (!email) throw unavailable("This account has no email address");
  return { userId, email };
}

async function changePassword(attempt: Attempt, { proof, password }: Asked<"changePassword">): Promise<Outcome> {
  const hash = await attempt.hashNew(password, (await ownAddress(attempt)).email);
  await attempt.confirm(proof);
  return { user: await attempt.setPassword(hash, (users) => attempt.ownAccount(users)) };
}

export async function perform(attempt: Attempt, request: AccountRequest): Promise<Outcome> {
  const { parts } = attempt;
  // Google's users can do these too.
  const isForAll = ["signOutEverywhere", "sendOwnCode", "deleteAccount"].includes(request.action);
  const app = parts.place.app();
  if (app?.dialect !== "capsule" || !(isForAll || app.manifest.auth?.email))
    throw unavailable('This app has no sign-in by email. That takes `auth: { email: true }`, from "capsule/server"');
  switch (request.action) {
    case "signUp":
      return signUp(attempt, request);
    case "signIn":
      return signIn(attempt, request);
    case "sendCode":
      return attempt.sendCode({ purpose: request.purpose, email: requireEmail(request.email) });
    case "sendOwnCode": {
      const { userId, email } = await ownAddress(attempt);
      return attempt.sendCode({ purpose: request.purpose, userId, email: requireEmail(email) });
    }
    case "enterCode":
      return enterCode(attempt, request);
    case "reset":
      return reset(attempt, request);
    case "redeem":
      return redeem(attempt, request);
    case "changePassword":
      return changePassword(attempt, request);
    case "signOutEverywhere":
      await endSessions(parts, await attempt.ownAccount());
      return { user: null };
    case "deleteAccount":
      await deleteAccount(parts, await attempt.confirm(request.proof));
      return { user: null };
  }
}

// Which account someone gets who has proved an address. Each of these runs in a transaction.
import { clock } from "../lib/clock.ts";
import { APP_OWNER, type Identity } from "../protocol/app.ts";
import { MAX_ROLES } from "../protocol/roles.ts";
import { normalEmail } from "./addresses.ts";
import { blocked } from "./refusal.ts";
import { newStamp, type User, type Users } from "./users.ts";

export type SignedIn = Extract<Identity, { kind: "account" }>;

export const isOwner = ({ id }: Pick<User, "id">): boolean => id === APP_OWNER.userId;

export const nameFor = (email: string, chosen?: string): string => chosen || (email.split("@")[0] ?? "");

const rolesOfBoth = (a: User, b: User) => [...new Set([...a.roles, ...b.roles])].slice(0, MAX_ROLES.ofUser);

export const NO_PASSWORD = { hashing: null, password: null, passwordAt: null };

/**
 * Gives an account to someone who has just proved its address. If nobody had, its password and its sessions may be those of
 * whoever typed the address or was passed its invitation, so they end. The owner's password was set in the builder.
 */
export function handToProver(users: Users, user: User): Promise<User> {
  const isDoubtful = !user.isVerified && !isOwner(user) && user.password !== null;
  return users.change(user, {
    isVerified: true,
    ...(isDoubtful && { ...NO_PASSWORD, stamp: newStamp(), networks: [] }),
  });
}

export function unlessBlocked<Found extends User | undefined>(user: Found): Found {
  if (user?.state === "blocked") throw blocked();
  return user;
}

/** Makes `user` the holder of its address, unless another account is. An invitation gives way, and leaves it its roles. */
export async function takeAddress(users: Users, user: User, email: string, isVerified = true): Promise<User> {
  const holder = await users.holderOf(email);
  if (holder && holder.id !== user.id && holder.state !== "invited") return user;
  if (holder && holder.id !== user.id) await users.remove(holder);
  return users.change(user, { isVerified, heldEmail: email, roles: rolesOfBoth(user, holder ?? user) });
}

/** The account that was made with an address before it could be proved, unless proof of it leads to another. */
export async function earlierAccount(users: Users, email: string): Promise<User | undefined> {
  const holder = await users.holderOf(email);
  return holder && holder.state !== "invited" ? undefined : users.firstClaimantOf(email);
}

/** As `accountAt`, for someone who says that they had an account. */
export async function reclaimedAccountAt(users: Users, email: string, name?: string): Promise<User> {
  const earlier = await earlierAccount(users, email);
  return earlier ? takeAddress(users, await handToProver(users, earlier), email) : accountAt(users, email, name);
}

/** The holder of an address, or else a new account. One that only claims the address is left apart, with its rows. */
export async function accountAt(users: Users, email: string, name?: string): Promise<User> {
  const holder = unlessBlocked(await users.holderOf(email));
  if (!holder) return users.add({ email, heldEmail: email, isVerified: true, name: nameFor(email, name) });
  if (holder.state === "active") return handToProver(users, holder);
  return users.change(holder, { isVerified: true, state: "active", name: name || holder.name });
}

/** One person has shown that both are theirs, and `from`'s rows have moved. `into` keeps what it has, and gains the rest. */
export async function merge(users: Users, from: User, into: User): Promise<User> {
  await users.remove(from);
  // Whoever was given a link to `from` may have chosen its password.
  const { hashing, password, passwordAt } = into.password || isOwner(into) ? into : from;
  const googleId = into.googleId ?? from.googleId;
  const address = { heldEmail: into.email, isVerified: true };
  return users.change(into, { hashing, password, passwordAt, googleId, roles: rolesOfBoth(into, from), ...address });
}

/** The owner may have tried their own app through Google, before they gave it their address. */
async function joinOwner(users: Users, owner: User, googleId: string, known: User | undefined): Promise<User> {
  if (known?.id === googleId) await users.remove(known);
  else if (known) await users.change(known, { googleId: null });
  return users.change(owner, { googleId, isVerified: true });
}

/**
 * Records a user whom Google has vouched for. With `mayJoin`, a new one whose address Google has verified gets the account
 * that holds it. One who is recorded already keeps their id, which their rows name, unless the address is the owner's.
 */
export async function recordGoogleUser(users: Users, identity: SignedIn, mayJoin: boolean): Promise<User> {
  const { userId: id, displayName: name, picture = null } = identity;
  const known = unlessBlocked(await users.byGoogleId(id));
  // The owner's address in a token is made up.
  if (isOwner({ id })) return known ?? users.add({ id, name, stamp: "" });

  const email = normalEmail(identity.email ?? "") ?? identity.email ?? null;
  const proved = identity.emailVerified ? email : null;
  const held = mayJoin && proved ? await users.holderOf(proved) : undefined;
  if (held && isOwner(held) && !held.googleId) return joinOwner(users, held, id, known);
  if (known && known.id !== id) return users.change(known, { picture });

  const isNew = !known || known.state === "deleted";
  const holder = isNew ? unlessBlocked(held) : undefined;
  if (holder?.state === "active" && !holder.googleId)
    return users.change(await handToProver(users, holder), { googleId: id, picture });

  const isSameAddress = known?.email === email;
  const profile = {
    name,
    picture,
    email,
    googleId: id,
    state: "active",
    isVerified: proved !== null || (isSameAddress && known.isVerified),
    heldEmail: isSameAddress ? known.heldEmail : null,
    ...(isNew && { createdAt: clock.now() }),
  } as const;
  const user = known ? await users.change(known, profile) : await users.add({ id, stamp: "", ...profile });
  return proved ? takeAddress(users, user, proved) : user;
}

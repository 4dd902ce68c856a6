import { createHmac } from "node:crypto";
import { clock } from "../lib/clock.ts";
import { sameSecret } from "../lib/digest.ts";
import { CODE_MINUTES, type Proof } from "../protocol/sign-in.ts";
import type { Errand } from "./codes.ts";
import { codeMessage, type MailedPurpose } from "./messages.ts";
import { checkNewPassword, type PasswordHash } from "./passwords.ts";
import type { Parts } from "./place.ts";
import { AccountRefusal, signedOut } from "./refusal.ts";
import { type Counter, tooManyTries } from "./tries.ts";
import { newStamp, type User, type Users } from "./users.ts";
import type { Visitor } from "./visitors.ts";

const KNOWN_NETWORKS = 5;

export const passwordFields = (hash: PasswordHash) => ({ ...hash, passwordAt: clock.now() });

/** One request's checks of passwords and codes, each within its limits. */
export class Attempt {
  readonly parts: Parts;
  readonly visitor: Visitor | undefined;
  readonly #network: string;

  constructor(parts: Parts, visitor: Visitor | undefined, network: string) {
    this.parts = parts;
    this.visitor = visitor;
    this.#network = network;
  }

  /** The visitor's account. Ask again in the transaction that changes it, since the session may end during a hash. */
  async ownAccount(users: Users = this.parts.users): Promise<User> {
    const { identity, stamp = "" } = this.visitor ?? {};
    const user = identity?.kind === "account" ? await users.byId(identity.userId) : undefined;
    if (user?.state !== "active" || user.stamp !== stamp) throw signedOut();
    return user;
  }

  checkNewPassword(password: string, email: string): Promise<void> {
    const { name = "", auth } = this.parts.place.app()?.manifest ?? {};
    return checkNewPassword(password, [email, email.split("@")[0] ?? "", name, ...(auth?.roles ?? [])]);
  }

  async hashNew(password: string, email: string): Promise<PasswordHash> {
    await this.checkNewPassword(password, email);
    await this.#spendPasswordTry();
    return this.#hash(password, this.parts.hasher.hashingFor(email));
  }

  /**
   * The account that has this address and password. It takes one hash whether or not there is any. Once strangers have used
   * up an address's tries, only an account that has signed in from this network is tried.
   */
  async tryPassword(email: string, password: string): Promise<{ user?: User; hash: PasswordHash }> {
    const { users, tries, hasher } = this.parts;
    const byEmail: Counter = ["passwordsByEmail", email];
    const wait = await tries.waitOf(byEmail);
    if (wait > 0 && !(await users.hasSignedInFrom(email, this.#mark))) throw tooManyTries(wait);
    const counters: Counter[] = [["passwordsByPair", email, this.#network], ...(wait > 0 ? [] : [byEmail])];
    await this.#spendPasswordTry(...counters);

    const hash = await this.#hash(password, hasher.hashingFor(email));
    let user = await users.byPassword(email, hash);
    for (const older of await users.hashingsOf(email))
      if (!user && older !== hash.hashing) user = await users.byPassword(email, await this.#hash(password, older));
    if (wait > 0 && !user?.networks.includes(this.#mark)) throw tooManyTries(wait);
    if (user) await tries.refund(...counters);
    return { user, hash };
  }

  /** Checks that the signed-in visitor knows the password or gets the mail, and gives their account. */
  async confirm(proof: Proof): Promise<User> {
    const user = await this.ownAccount();
    if ("code" in proof) {
      const found = await this.parts.codes.check(proof, "confirm");
      if (found.userId !== user.id) throw signedOut();
      await this.parts.codes.spend(found);
      return user;
    }
    await this.#spendPasswordTry(["passwordsByAccount", user.id]);
    const tried = user.hashing && (await this.#hash(proof.password, user.hashing));
    if (tried && sameSecret(tried.password, user.password ?? "")) return this.ownAccount();
    throw new AccountRefusal("wrong_password", "This is not your current password");
  }

  /** Mails a code, whoever has the address, and gives its challenge. */
  async sendCode(errand: Errand & { purpose: MailedPurpose }): Promise<{ challenge: string }> {
    const { place, users, tries, codes } = this.parts;
    const { email, purpose } = errand;
    if (!(await place.canMail()))
      throw new AccountRefusal(
        "unavailable",
        "This app sends no mail. Use your password, or ask its owner for a reset",
      );
    const byEmail: Counter = ["codesByEmail", email];
    const isExempt = (await tries.waitOf(byEmail)) > 0 && (await users.holderOf(email))?.networks.includes(this.#mark);
    const network = this.#network;
    await tries.spend(
      ["codesByNetworkInDay", network],
      ["codesByNetwork", network],
      ["codesByPair", email, network],
      ...(isExempt ? [] : [byEmail]),
    );
    const { challenge, code } = await codes.issueShort(errand);
    const message = codeMessage(purpose, place.app()?.manifest.name ?? "", code);
    await place.sendMail({ to: email, ...message, expiresAt: clock.now() + CODE_MINUTES * 60_000 });
    return { challenge };
  }

  /** Gives the account that `find` does a new password, and ends its sessions and its codes. */
  async setPassword(hash: PasswordHash, find: (users: Users) => Promise<User>): Promise<User> {
    const { users, codes, tries } = this.parts;
    const user = await users.transaction(async (inside, transaction) => {
      const found = await find(inside);
      await codes.revoke(found.id, found.heldEmail, transaction);
      return inside.change(found, { ...passwordFields(hash), stamp: newStamp(), networks: [] });
    });
    // Someone who has forgotten a password has often used up their tries on it.
    if (user.heldEmail) await tries.forget(["passwordsByPair", user.heldEmail, this.#network]);
    return user;
  }

  noteSignIn(user: User): Promise<User> {
    const networks = [...new Set([this.#mark, ...user.networks])].slice(0, KNOWN_NETWORKS);
    return this.parts.users.change(user, { networks, seenAt: clock.now() });
  }

  get #mark(): string {
    return createHmac("sha256", this.parts.place.secret).update(`network:${this.#network}`).digest("hex").slice(0, 16);
  }

  #spendPasswordTry(...counters: Counter[]): Promise<void> {
    this.parts.hasher.checkRoom(this.#network);
    return this.parts.tries.spend(["passwordsByNetwork", this.#network], ...counters);
  }

  #hash(password: string, hashing: string): Promise<PasswordHash> {
    return this.parts.hasher.hash(password, hashing, this.#network);
  }
}

import type { Visitor } from "../auth/visitors.ts";
import { randomId } from "../lib/digest.ts";
import { authDataOf, type Identity, testUser } from "../protocol/app.ts";
import type { AppSession } from "../protocol/platform.ts";
import type { AccountReply } from "../protocol/sign-in.ts";
import { appFaultOf } from "../runtime/faults.ts";
import type { Scratch } from "./scratch.ts";

export const scratchGuest = (): Identity => ({ kind: "guest", userId: `guest:${randomId(6)}`, displayName: "Guest" });

/** Scratch data holds no files, so whoever does gives a guest's to their account. */
type MoveUploads = (guestUserId: string, account: Identity) => void;

/** Who a simulated browser is, as its session's cookie would say. */
export class SimulatedVisit {
  readonly #scratch: Scratch;
  readonly #moveUploads: MoveUploads;
  #visitor: Visitor;

  private constructor(scratch: Scratch, visitor: Visitor, moveUploads: MoveUploads) {
    this.#moveUploads = moveUploads;
    this.#scratch = scratch;
    this.#visitor = visitor;
  }

  static async of(scratch: Scratch, who: Identity, moveUploads: MoveUploads): Promise<SimulatedVisit> {
    return new SimulatedVisit(scratch, await scratch.accounts.admitTestUser(who), moveUploads);
  }

  get identity(): Identity {
    return this.#visitor.identity;
  }

  /** Takes up what another browser has done to the account, such as signing out everywhere. */
  async refresh(): Promise<void> {
    const visitor = this.#visitor;
    if (visitor.stamp === undefined) return;
    const current = await this.#scratch.accounts.current(visitor);
    if (this.#visitor === visitor) this.#visitor = current ?? { identity: scratchGuest() };
  }

  async session(): Promise<AppSession> {
    await this.refresh();
    const { capsule, accounts } = this.#scratch;
    const { identity } = this;
    const signIn = await accounts.stateOf(identity);
    return { auth: authDataOf(identity, capsule.app), requireSignIn: capsule.manifest.requireSignIn, signIn };
  }

  /** In Google's place, `signIn` gives the user "Tester". */
  async change(action: string): Promise<AppSession> {
    const { capsule, accounts } = this.#scratch;
    if (action === "signOut") this.#visitor = { identity: scratchGuest() };
    if (action === "signIn" && this.identity.kind === "guest") {
      const account = await accounts.admitTestUser(testUser("Tester"));
      await capsule.upgradeGuest(this.identity.userId, account.identity);
      this.#become(account);
    }
    return this.session();
  }

  /** `request` is an `AccountRequest`. */
  async account(request: unknown): Promise<AccountReply<AppSession>> {
    await this.refresh();
    const answer = await this.#scratch.accounts
      .answer(request, { visitor: this.#visitor, network: "" })
      .catch((error: unknown) => ({ error: { code: "refused", message: appFaultOf(error).message } }));
    if (!("visitor" in answer)) return answer;
    this.#become(answer.visitor ?? { identity: scratchGuest() });
    return this.session();
  }

  #become(next: Visitor): void {
    if (this.identity.kind === "guest") this.#moveUploads(this.identity.userId, next.identity);
    this.#visitor = next;
  }
}

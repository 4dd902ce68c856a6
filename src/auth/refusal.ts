import type { AccountErrorCode } from "../protocol/sign-in.ts";

/** A request about an account was refused, for a reason that `<SignIn>` shows. */
export class AccountRefusal extends Error {
  readonly code: AccountErrorCode;

  constructor(code: AccountErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export const blocked = () => new AccountRefusal("blocked", "This account has been blocked. Ask the app's owner");

export const signedOut = () => new AccountRefusal("signed_out", "You have been signed out. Sign in again");

// What passes between `<SignIn>` and the host that keeps an app's accounts. Pages bundle this, so it holds no schema.

/** Under `__lakebed/auth/`. It takes an `AccountRequest` by POST, with `last` beside it, and gives an `AccountReply`. */
export const ACCOUNT_ROUTE = "account";

export const PASSWORD_LENGTH = { min: 8, max: 256 };
export const MAX_NAME_LENGTH = 80;
export const CODE_DIGITS = 8;
export const CODE_MINUTES = 10;

/** An emailed code works only with the `challenge` of the request that had it sent. */
export interface CodeAnswer {
  challenge: string;
  code: string;
}

/** How someone who is signed in shows that the account is theirs. The code is one that `sendOwnCode` sent to confirm. */
export type Proof = { password: string } | CodeAnswer;

/** `signUp`, `sendCode` and `sendOwnCode` may be repeated, as after a lost reply. */
export type AccountRequest =
  /** Gives a challenge for `enterCode`. Where no mail goes out, it gives a session at once. */
  | { action: "signUp"; email: string; password: string; name?: string }
  | { action: "signIn"; email: string; password: string }
  /** Gives a challenge for `enterCode`, or for `reset`. A code for a new address makes an account. */
  | { action: "sendCode"; email: string; purpose: "signIn" | "reset" }
  /** To the signed-in visitor's address. Gives a challenge for `enterCode`, or for a `Proof`. */
  | { action: "sendOwnCode"; purpose: "verify" | "confirm" }
  /** `earlier` answers the refusal `earlier_account`. */
  | ({ action: "enterCode"; earlier?: "take" | "leave" } & CodeAnswer)
  | ({ action: "reset"; password: string } & CodeAnswer)
  /** With the long code of an invitation or a reset that the owner has issued. It needs no mail. */
  | { action: "redeem"; code: string; password: string; name?: string }
  /** It also sets a first password. Like a reset, it ends the account's other sessions. */
  | { action: "changePassword"; proof: Proof; password: string }
  /** These two give a new guest's session. */
  | { action: "signOutEverywhere" }
  | { action: "deleteAccount"; proof: Proof };

/** Each refusal, with its HTTP status. The API's own codes, such as `bad_request`, may come too. */
export const ACCOUNT_ERRORS = {
  invalid_email: 400,
  weak_password: 400,
  /** Also for an address that has no account. */
  wrong_password: 401,
  /** Also for one that has expired, has been used, or has had too many guesses. */
  wrong_code: 401,
  signed_out: 401,
  /** Only someone who has shown that the account is theirs is told. */
  blocked: 403,
  /** The code is right, and an account only claims its address. The person must say whether that is theirs. */
  earlier_account: 409,
  /** The app lacks `auth: { email: true }`, or no mail goes out. */
  unavailable: 422,
  too_many_tries: 429,
} as const;

export type AccountErrorCode = keyof typeof ACCOUNT_ERRORS;

/** A refusal's message is fit to show. */
export type AccountReply<Session> = Session | { challenge: string } | { error: { code: string; message: string } };

/** What a `capsule/*` app's session tells its page. */
export interface SignInState {
  /** `email` is sign-up and sign-in with a password. `codes` is all that needs mail to go out. */
  methods: { email: boolean; codes: boolean; google: boolean };
  /** The visitor has an account that the host keeps, which they can change. A guest and a test user have none. */
  hasAccount: boolean;
  /** Of the visitor's own account. */
  hasPassword: boolean;
}

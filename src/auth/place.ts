import type { Identity } from "../protocol/app.ts";
import type { Manifest } from "../protocol/manifest.ts";
import type { Dialect } from "../protocol/sdk.ts";
import type { Sql, SqlExecutor } from "../storage/sql.ts";
import type { Codes } from "./codes.ts";
import type { Hasher } from "./passwords.ts";
import type { Tries } from "./tries.ts";
import type { Users } from "./users.ts";

/** What an app's accounts need of the place where it runs: an AppHost, or scratch data. */
export interface AccountsPlace {
  sql: Sql;
  /** Tells its accounts apart from those of other apps in the same SQL. */
  space: string;
  secret: string;
  hasGoogle: boolean;
  /** Test users take Google's place here. */
  hasTestUsers: boolean;
  /** The build that is being served, if any. */
  app(): { dialect: Dialect; manifest: Manifest } | undefined;
  /** Whether a message would reach its reader now. */
  canMail(): Promise<boolean>;
  /** The text holds a code, so a live app's members are shown only the label. */
  sendMail(message: { to: string; label: string; subject: string; text: string; expiresAt: number }): Promise<void>;
  /** Gives an account all that belongs to another user, as when a guest signs in. */
  moveRows(fromUserId: string, to: Identity): Promise<void>;
  /** Runs `onAccountDelete`, and `forget` in its transaction. */
  deleteRows(account: Identity, forget: (transaction: SqlExecutor) => Promise<void>): Promise<void>;
  /** Takes a deleted account out of the app's payments. */
  forgetPayer(transaction: SqlExecutor, userId: string): Promise<void>;
  /** What the open sockets of this user know of them is out of date. */
  onOutdated: (userId: string) => Promise<void>;
  /** The list of accounts has changed. */
  onChange?(): void;
}

/** What the parts of `Accounts` share. */
export interface Parts {
  place: AccountsPlace;
  users: Users;
  codes: Codes;
  tries: Tries;
  hasher: Hasher;
}

// What `ctx` gains in a `capsule/*` app. `lint` loads this for those apps alone, whichever module gave the `ctx`.

import type { Email } from "../../protocol/email.ts";
import type { UploadInfo } from "../../protocol/uploads.ts";
import type { AuthIdentity } from "../server/auth.ts";
import type { Payments } from "./payments.ts";
import "./database.ts";
import type { Jobs } from "./handlers.ts";

declare module "../server/dialect.ts" {
  interface DialectContext {
    /** An absolute link that opens the app at this path. It never depends on the request, so it is safe to send. */
    appUrl(path?: string): string;
    /** `get` describes the file that `storage.upload` gave this key for, or gives `null`. */
    uploads: { get(key: string): Promise<UploadInfo | null> };
  }

  interface DialectAuthFields {
    /** Those that the owner has given this account. The owner has "owner", and all that `auth.roles` names. */
    roles: string[];
  }

  interface DialectAuthContext {
    /** The signed-in user. Throws unless they have this role, or are the owner. */
    requireRole(name: string): AuthIdentity;
  }

  interface DialectProviders {
    email: true;
  }

  interface DialectAuthOptions<Context> {
    /** Lets visitors make accounts with their email address, through `<SignIn>`. */
    email?: boolean;
    /** The roles that the owner can give. */
    roles?: readonly string[];
    /** Runs as that user, in the transaction that deletes their account. Remove their rows here. A throw keeps both. */
    onAccountDelete?(ctx: Context, user: { userId: string }): unknown;
  }

  interface DialectWriteContext {
    jobs: Jobs;
    payments: Payments;
    email: Email;
  }
}

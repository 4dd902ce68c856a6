import { DAY_MS } from "../lib/durations.ts";
import { APP_OWNER, type Identity } from "../protocol/app.ts";
import { isOwner, type SignedIn } from "./linking.ts";
import type { User } from "./users.ts";

/** Who a session says that someone is. */
export interface Visitor {
  identity: Identity;
  /** The account's, when the session began. */
  stamp?: string;
  /** When they signed in. A session of Preview's test users, of "Open as owner" or of a `lakebed/*` app has none. */
  since?: number;
  /** A test user's, besides the account's. Two frames may show one user with different ones. */
  testRoles?: string[];
}

/** However much a session is used, it ends this long after its sign-in. */
const SESSION_MS = 90 * DAY_MS;

export const endOf = ({ since }: Visitor): number | undefined => (since === undefined ? undefined : since + SESSION_MS);

export function identityOf(user: User, provider?: "email"): SignedIn {
  const { id: userId, name: displayName, email, isVerified: emailVerified, picture, roles } = user;
  return {
    ...(isOwner(user) && APP_OWNER),
    kind: "account",
    userId,
    displayName,
    ...(email !== null && { email, emailVerified }),
    ...(picture !== null && { picture }),
    ...(provider && { provider }),
    roles,
  };
}

import type { AuthData } from "../../protocol/app.ts";
import { OWNER_ROLE } from "../../protocol/roles.ts";
import { type AuthContext, type AuthFields, createAuthContext } from "./auth.ts";

/** `ctx.auth`. The host sends roles to a `capsule/*` app alone, and any other gets the released one. */
export function authContextOf(data: AuthData): AuthContext {
  const released = createAuthContext(data as AuthFields);
  const { roles, provider } = data;
  if (!roles) return released;
  const requireIdentity = () => ({ ...released.requireIdentity(), provider });
  const requireSignedIn = () => ({ ...released.requireSignedIn(), provider });
  const requireRole = (name: string) => {
    const identity = requireSignedIn();
    if (roles.includes(name) || roles.includes(OWNER_ROLE)) return identity;
    throw new Error(`You are not allowed to do this: it needs the role "${name}"`);
  };
  return { ...released, provider, requireIdentity, requireSignedIn, requireRole } as AuthContext;
}

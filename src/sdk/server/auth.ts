import type { DialectAuthContext, DialectAuthFields, DialectProviders } from "./dialect.ts";

export interface AuthFields extends DialectAuthFields {
  /** `null` for a caller with no session, such as a webhook. */
  userId: string | null;
  isGuest: boolean;
  isSignedIn: boolean;
  isAuthenticated: boolean;
  provider: "guest" | "google" | keyof DialectProviders | null;
  displayName: string;
  email?: string;
  emailVerified?: boolean;
  picture?: string;
  subject?: string;
  identityAliases?: string[];
}

export interface AuthIdentity extends AuthFields {
  userId: string;
}

export interface AuthContext extends AuthFields, DialectAuthContext {
  /** The guest or signed-in user. Throws when there is no session. */
  requireIdentity(): AuthIdentity;
  /** The signed-in user. Throws for a guest too. */
  requireSignedIn(): AuthIdentity;
}

export function createAuthContext(identity: Partial<AuthFields> | null): AuthContext {
  const userId = identity?.userId ?? null;
  const isGuest = userId !== null && (identity?.isGuest ?? identity?.provider === "guest");
  const isSignedIn = userId !== null && !isGuest;
  const provider = isSignedIn ? "google" : isGuest ? "guest" : null;
  const fields = {
    displayName: "",
    ...identity,
    userId,
    isGuest,
    isSignedIn,
    isAuthenticated: isSignedIn,
    provider,
  } as const;

  function requireIdentity(): AuthIdentity {
    if (userId === null) throw new Error("This needs a session: open the app, or sign in");
    return { ...fields, userId } as AuthIdentity;
  }
  function requireSignedIn(): AuthIdentity {
    if (!isSignedIn) throw new Error("Sign in to do this");
    return requireIdentity();
  }
  return { ...fields, requireIdentity, requireSignedIn } as AuthContext;
}

export interface AuthFields {
    /** `null` for a caller with no session, such as a webhook. */
    userId: string | null;
    isGuest: boolean;
    isSignedIn: boolean;
    isAuthenticated: boolean;
    provider: "guest" | "google" | null;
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
export interface AuthContext extends AuthFields {
    /** The guest or signed-in user. Throws when there is no session. */
    requireIdentity(): AuthIdentity;
    /** The signed-in user. Throws for a guest too. */
    requireSignedIn(): AuthIdentity;
}
export declare function createAuthContext(identity: Partial<AuthFields> | null): AuthContext;

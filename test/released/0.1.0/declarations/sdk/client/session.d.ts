import { type AuthData } from "../../protocol/app.ts";
import type { AppSession } from "../../protocol/platform.ts";
import { Watchable } from "./watch.ts";
export interface AuthState extends AuthData {
    isLoading: boolean;
    /** Why the session could not be set up, or why signing in failed. */
    error?: string;
    requireSignIn: boolean;
}
export interface SignInOptions {
    returnTo?: string;
    callbackPath?: string;
    clientId?: string;
    redirectUri?: string;
}
export declare const sessionChanges: Watchable;
export declare const currentSession: () => AppSession | undefined;
/** Tries again to set up the session. A failure shows in `useAuth().error`. */
export declare const retryAuth: () => Promise<void>;
export declare const signInWithGoogle: ({ returnTo }?: SignInOptions) => Promise<void>;
/** Drops the account, and starts a new guest where guests are allowed. */
export declare const signOut: () => Promise<void>;
/** Whether there is a session that meets the app's sign-in policy. */
export declare function canAccessApp(): boolean;
export declare function getIdentity(): {
    userId: string | null;
    token?: string;
    expired?: boolean;
};
/** A token's payload, unverified. */
export declare function decodeIdentityClaims(token: string | undefined): Record<string, unknown> | null;
export declare function useAuth(): AuthState;

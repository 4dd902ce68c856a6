import { authDataOf } from "../../protocol/app.ts";
import type { AppSession } from "../../protocol/platform.ts";
import type { AuthFields } from "../server/auth.ts";
import { platform } from "./platform.ts";
import { useWatch, Watchable } from "./watch.ts";

export interface AuthState extends AuthFields {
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

export const sessionChanges = new Watchable();
let loaded: AppSession | undefined;
let error: string | undefined;

export const currentSession = (): AppSession | undefined => loaded ?? platform().initialSession;

async function adopt(pending: Promise<AppSession>): Promise<void> {
  try {
    loaded = await pending;
    error = undefined;
  } catch (failure) {
    error = failure instanceof Error ? failure.message : String(failure);
    throw failure;
  } finally {
    sessionChanges.changed();
  }
}

/** Takes up a session that has changed outside the app. */
export const followSession = (): void =>
  platform().onSessionChange?.((session) => {
    loaded = session;
    sessionChanges.changed();
  });

/** Tries again to set up the session. A failure shows in `useAuth().error`. */
export const retryAuth = (): Promise<void> => adopt(platform().loadSession()).catch(() => {});

export const signInWithGoogle = ({ returnTo }: SignInOptions = {}): Promise<void> =>
  adopt(platform().signIn({ returnTo }));

/** Drops the account, and starts a new guest where guests are allowed. */
export const signOut = (): Promise<void> => adopt(platform().signOut());

/** Whether there is a session that meets the app's sign-in policy. */
export function canAccessApp(): boolean {
  const session = currentSession();
  return session !== undefined && (session.auth.isSignedIn || !session.requireSignIn);
}

export function getIdentity(): { userId: string | null; token?: string; expired?: boolean } {
  const session = currentSession();
  return { userId: session?.auth.userId ?? null, token: session?.token };
}

/** A token's payload, unverified. */
export function decodeIdentityClaims(token: string | undefined): Record<string, unknown> | null {
  try {
    const binary = atob((token?.split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/"));
    return JSON.parse(new TextDecoder().decode(Uint8Array.from(binary, (character) => character.charCodeAt(0))));
  } catch {
    return null;
  }
}

export function useSession(): AppSession | undefined {
  useWatch(sessionChanges);
  return currentSession();
}

export function useAuth(): AuthState {
  const session = useSession();
  // The host sends the fields of the app's dialect.
  const auth = (session?.auth ?? authDataOf(null)) as AuthFields;
  return { ...auth, isLoading: !session && !error, error, requireSignIn: session?.requireSignIn ?? false };
}

import type { Connections } from "./connections.ts";
import type { Json } from "./json.ts";

/** Who calls a capsule's handler. A caller with no session, such as a webhook, is `null`. */
export type Identity =
  | { kind: "guest"; userId: string; displayName: string }
  | { kind: "account"; userId: string; displayName: string; email?: string; emailVerified?: boolean; picture?: string };

/** The data fields of `ctx.auth` and `useAuth()`. */
export interface AuthData {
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

export function authDataOf(identity: Identity | null): AuthData {
  const signedOut = { isSignedIn: false, isAuthenticated: false };
  if (!identity) return { userId: null, displayName: "", isGuest: false, ...signedOut, provider: null };
  const { kind, ...profile } = identity;
  if (kind === "guest") return { ...profile, isGuest: true, ...signedOut, provider: "guest" };
  const signedIn = { isSignedIn: true, isAuthenticated: true };
  return { ...profile, isGuest: false, ...signedIn, provider: "google", subject: profile.userId, identityAliases: [] };
}

/** A named, signed-in user of Preview, `tests` and `browse`. A name always gives the same user. */
export function testUser(name: string): Identity {
  const handle = name.toLowerCase().replace(/[^\p{L}\p{N}_.-]+/gu, "-");
  const email = `${handle}@example.test`;
  return { kind: "account", userId: `google:usr_${handle}`, displayName: name, email, emailVerified: true };
}

export type LogLevel = "info" | "warn" | "error";

export interface LogEntry {
  /** ISO time. */
  at: string;
  level: LogLevel;
  message: string;
  data?: Json;
  /** Written by the runtime for a handler that failed, and not by the app. */
  failure?: true;
}

/** What a person has granted a project's server code. */
export interface AppGrants {
  /** Becomes `ctx.env`. */
  env: Record<string, string>;
  /** The hosts that `fetch` may reach, each `name` or `name:port`. */
  allowedHosts: string[];
  /** Opens the project's Preview for its members, and holds no secret. It is a Preview's `ctx.appUrl()`. */
  previewLink?: string;
  /** No check has any. */
  connections?: Connections;
}

/** All that must be kept out of what an app's logs and errors show. */
export const secretsOf = ({ env, connections = {} }: AppGrants): Record<string, string> => ({
  ...env,
  ...Object.fromEntries(Object.entries(connections).map(([name, connection]) => [`#${name}`, connection?.key ?? ""])),
});

/** The project's owner as a user of its app. `seed` runs as them, and `ctx.env.OWNER_USER_ID` names them. */
export const APP_OWNER = testUser("Owner");

import type { Connections } from "./connections.ts";
import type { Json } from "./json.ts";
import { OWNER_ROLE } from "./roles.ts";
import type { Dialect } from "./sdk.ts";

/** Who calls a capsule's handler. A caller with no session, such as a webhook, is `null`. */
export type Identity =
  | { kind: "guest"; userId: string; displayName: string }
  | {
      kind: "account";
      userId: string;
      displayName: string;
      email?: string;
      emailVerified?: boolean;
      picture?: string;
      /** How this session began. Without it, that was Google. */
      provider?: "email";
      /** Those that the account has been given. */
      roles?: string[];
    };

/** The data fields of `ctx.auth` and `useAuth()`. */
export interface AuthData {
  userId: string | null;
  isGuest: boolean;
  isSignedIn: boolean;
  isAuthenticated: boolean;
  provider: "guest" | "google" | "email" | null;
  displayName: string;
  email?: string;
  emailVerified?: boolean;
  picture?: string;
  subject?: string;
  identityAliases?: string[];
  /** Only in a `capsule/*` app. */
  roles?: string[];
}

/** What of an app decides on its visitors' fields. A `ServedApp` is one. */
export interface AuthSetting {
  dialect: Dialect;
  manifest: { auth?: { roles: string[] } };
}

/** Without `app`, or for a `lakebed/*` one, these are the released fields. */
export function authDataOf(identity: Identity | null, app?: AuthSetting): AuthData {
  const data = releasedDataOf(identity);
  if (app?.dialect !== "capsule") return data;
  if (identity?.kind !== "account") return { ...data, roles: [] };
  const { userId, provider = "google", roles = [] } = identity;
  const isOwner = userId === APP_OWNER.userId || roles.includes(OWNER_ROLE);
  const all = isOwner ? [OWNER_ROLE, ...(app.manifest.auth?.roles ?? []), ...roles] : roles;
  return { ...data, provider, roles: [...new Set(all)] };
}

function releasedDataOf(identity: Identity | null): AuthData {
  const signedOut = { isSignedIn: false, isAuthenticated: false };
  if (!identity) return { userId: null, displayName: "", isGuest: false, ...signedOut, provider: null };
  const { userId, displayName } = identity;
  if (identity.kind === "guest") return { userId, displayName, isGuest: true, ...signedOut, provider: "guest" };
  const { kind: _kind, provider: _provider, roles: _roles, ...profile } = identity;
  const signedIn = { isSignedIn: true, isAuthenticated: true };
  return { ...profile, isGuest: false, ...signedIn, provider: "google", subject: userId, identityAliases: [] };
}

/** A named, signed-in user of Preview, `tests` and `browse`. A name always gives the same user. */
export function testUser(name: string, roles?: string[]): Extract<Identity, { kind: "account" }> {
  const handle = name.toLowerCase().replace(/[^\p{L}\p{N}_.-]+/gu, "-");
  const email = `${handle}@example.test`;
  const profile = { displayName: name, email, emailVerified: true };
  return { kind: "account", userId: `google:usr_${handle}`, ...profile, ...(roles && { roles }) };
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
  /** Whose project it is. What the operator pays for serves only those whom they trust. */
  ownerId?: string;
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

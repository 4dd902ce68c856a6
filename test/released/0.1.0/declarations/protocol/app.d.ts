import type { Json } from "./json.ts";
/** Who calls a capsule's handler. A caller with no session, such as a webhook, is `null`. */
export type Identity = {
    kind: "guest";
    userId: string;
    displayName: string;
} | {
    kind: "account";
    userId: string;
    displayName: string;
    email?: string;
    emailVerified?: boolean;
    picture?: string;
};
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
export declare function authDataOf(identity: Identity | null): AuthData;
/** A named, signed-in user of Preview, `tests` and `browse`. A name always gives the same user. */
export declare function testUser(name: string): Identity;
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
/** An entry of an app's log. `num` only grows. `client` entries come from pages of a Preview. */
export interface StoredLogEntry extends Omit<LogEntry, "data"> {
    num: number;
    side: "server" | "client";
    /** JSON text. */
    data?: string;
}
/** What a person has granted a project's server code. */
export interface AppGrants {
    /** Becomes `ctx.env`. */
    env: Record<string, string>;
    /** The hosts that `fetch` may reach, each `name` or `name:port`. */
    allowedHosts: string[];
}
/** The project's owner as a user of its app. `seed` runs as them, and `ctx.env.OWNER_USER_ID` names them. */
export declare const APP_OWNER: Identity;

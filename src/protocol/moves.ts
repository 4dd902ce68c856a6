// How a browser takes its visitor from one of an app's addresses to another. docs/hosting.md describes the steps.
import type { SessionReply, StorageArea } from "./frame.ts";

/** The page that a browser passes through on its way. Its fragment says what to do there. */
export const MOVE_PATH = "__lakebed/move";

/** Carries the page's own copy of its token, where the body is taken. */
export const LAST_TOKEN_HEADER = "x-lakebed-last";

/** Where an owner link leads. A browser comes back to it with `SETTLED_PARAMETER` once it is at its last address. */
export const OWNER_SIGN_IN_PATH = "/__lakebed/sign-in/owner";
export const SETTLED_PARAMETER = "settled";

/** What a page that is opening adds to its request for a session. Each address is an app's root URL. */
export interface Opening {
  /** The app's current address cannot be reached from this browser. */
  stays: boolean;
  /** The address that sent this browser here, and has something of its visitor's. */
  from?: string;
  /** The addresses that have been asked already. */
  asked: string[];
  /** The address whose values the page has just stored. */
  absorbed?: string;
}

/** Its reply: a session, or the address to go on to, or an earlier address to ask for the visitor. */
export type Opened = SessionReply | { moveTo: string; isKnown: boolean } | { askAt: string; challenge: string };

/** The reply of `__lakebed/auth/leave`. There is no ticket when there is nothing to take along. */
export interface Departure {
  siteUrl: string;
  ticket?: string;
}

export type StoredValues = Record<StorageArea, [string, string][]>;

/** Every address of an app, and every host that is the apps', answers this with `{ app }`: the id of the app there, or `null`. */
export const HERE_PATH = "__lakebed/here";

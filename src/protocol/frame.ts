import type { AppSession } from "./platform.ts";

/** What an app may do in its frame. It never has `allow-same-origin`. */
export const FRAME_SANDBOX =
  "allow-scripts allow-forms allow-modals allow-popups allow-popups-to-escape-sandbox allow-downloads allow-pointer-lock";

export const TOKEN_HEADER = "x-lakebed-token";
export const TOKEN_PARAMETER = "lakebed_token";

/** What one app may keep in `localStorage` or `sessionStorage`, names and values together. */
export const MAX_STORAGE_CHARACTERS = 5_000_000;

/** What the trusted page is told in its HTML. */
export interface HolderConfig {
  /** The app's absolute URL, ending in a slash. */
  base: string;
  /** The same for as long as the app exists, whatever its URL. */
  appId: string;
  isPreview: boolean;
}

/** The reply of the `__lakebed/auth/*` routes. `build` is `null` until there is one. */
export interface SessionReply extends AppSession {
  build: string | null;
}

/** `GET __lakebed/client/<version>.json`: all that a frame needs to run one build. */
export interface ClientBundle {
  title: string;
  entry: string;
  /** Code by module name, the SDK's included. */
  modules: Record<string, string>;
  css: string;
  /** The paths that endpoints answer. */
  endpoints: string[];
}

/** What makes one build of a Preview the next, when only its client has changed. */
export interface ClientPatch {
  from: string;
  to: string;
  /** The changed code, by module name. */
  modules: Record<string, string>;
  /** Those modules, any that may hold state or have failed, and all that import them. */
  rerun: string[];
  css?: string;
}

/** How a `refresh` frame starts when it has a patch. */
export const PATCH_PREFIX = '{"op":"refresh","patch":';

export type StorageArea = "localStorage" | "sessionStorage";

/** A `value` of `null` removes the item, and a `key` of `null` every item. */
export interface StorageChange {
  key: string | null;
  value: string | null;
}

export interface FrameStart {
  type: "start";
  base: string;
  path: string;
  state: unknown;
  session: SessionReply;
  bundle: ClientBundle | null;
  storage: Record<StorageArea, [string, string][]>;
  isPreview: boolean;
  /** The builder's page is around it, and may ask for select mode. */
  mayPick: boolean;
}

/** From the trusted page to the app's frame. */
export type ToFrame =
  | FrameStart
  | { type: "pick"; on: boolean }
  | { type: "traversed"; path: string; state: unknown }
  | ({ type: "stored" } & StorageChange)
  | { type: "session"; id: number; session?: SessionReply; error?: string };

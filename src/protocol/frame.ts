import type { AppSession } from "./platform.ts";
import type { AccountReply } from "./sign-in.ts";

/** What an app may do in its frame. Only a Preview at a host of its own has `allow-same-origin` besides. */
export const FRAME_SANDBOX =
  "allow-scripts allow-forms allow-modals allow-popups allow-popups-to-escape-sandbox allow-downloads allow-pointer-lock";

const GRANTED = `accelerometer autoplay camera clipboard-read clipboard-write display-capture encrypted-media fullscreen gamepad
geolocation gyroscope magnetometer microphone midi picture-in-picture screen-wake-lock web-share`;

/** The `allow` of each frame around an app. The browser still asks its person, and keeps some from an opaque origin. */
export const FRAME_FEATURES = GRANTED.split(/\s/)
  .map((feature) => `${feature} *`)
  .join("; ");

/** The global function through which a framed app's code reads and sets `location`. */
export const AS_APP_SEES = "__LAKEBED_SEES__";

/** At a Preview's own host: the secret of its `previewUrl`, and in its frame's URL the origin of the trusted page. */
export const PREVIEW_HEADER = "x-lakebed-preview";
export const PREVIEW_PARAMETER = "lakebed_preview";
export const HOLDER_PARAMETER = "holder";

/** The attributes without which a browser keeps no cookie for a frame on another site. */
export const PARTITIONED = "Secure; SameSite=None; Partitioned";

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
  /** The root of a Preview's own host, where it has one. */
  previewRoot?: string;
  /** The version of the frame's page. */
  sdk: string;
}

/** What a live app's page is told in its HTML, at a host of its own. */
export interface SiteConfig {
  appId: string;
  entry: string;
  build: string;
  /** The app's, which is its title where a page sets none. */
  name: string;
}

/** The reply of the `__lakebed/auth/*` routes. `build` is `null` until there is one. */
export interface SessionReply extends AppSession {
  build: string | null;
}

/** A chunk is at `<CHUNK_ROUTE><hash>/<name>`, for as long as any release that is kept has it in its client. */
export const CHUNK_ROUTE = "__lakebed/chunks/";

export interface ServedChunk {
  name: string;
  /** From the app's root. */
  path: string;
  /** Only `import()` reaches it. */
  isLazy: boolean;
  /** Its code, where the trusted page has downloaded that for the frame. */
  blob?: Blob;
}

/** `GET __lakebed/client/<version>.json`: all that a frame needs to run one build. */
export interface ClientBundle {
  title: string;
  entry: string;
  /** Code by module name, the SDK's included. */
  modules: Record<string, string>;
  /** In an index, the code of modules that are too small to be worth a request. */
  facades?: Record<string, string>;
  chunks?: ServedChunk[];
  css: string;
  /** The paths that endpoints answer. */
  endpoints: string[];
  /** In a Preview's, the roles that a test user may be given. */
  roles?: string[];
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

/** A trusted page that is open across an upgrade starts the new frame, so a member that is added must be optional. */
export interface FrameStart {
  type: "start";
  /** The trusted page's. */
  base: string;
  path: string;
  state: unknown;
  session: SessionReply;
  bundle: ClientBundle | null;
  storage: Record<StorageArea, [string, string][]>;
  isPreview: boolean;
  /** The builder's page is around it, and may ask for select mode. */
  mayPick: boolean;
  /** Unset by a trusted page of 0.1.0 that is still open, which knows neither `picture` nor `post`. 3 knows `account`. */
  version?: 2 | 3;
}

/** From the trusted page to the app's frame. */
export type ToFrame =
  | FrameStart
  | { type: "pick"; on: boolean }
  | { type: "traversed"; path: string; state: unknown }
  | ({ type: "stored" } & StorageChange)
  | { type: "broadcast"; name: string; data?: unknown }
  | { type: "picture"; path: string; blob?: Blob }
  /** With no `reply`, none came from the server. */
  | { type: "account"; id: number; reply?: AccountReply<SessionReply> }
  /** An `id` of 0 answers nothing: another tab has changed the session. */
  | { type: "session"; id: number; session?: SessionReply; error?: string };

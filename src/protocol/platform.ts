import type { AuthData } from "./app.ts";
import type { Rendering } from "./pages.ts";
import type { AccountReply, AccountRequest, SignInState } from "./sign-in.ts";

export interface AppSession {
  auth: AuthData;
  requireSignIn: boolean;
  /** What `getIdentity().token` gives, and what endpoints take as `X-Lakebed-Token`. */
  token?: string;
  /** Only in a `capsule/*` app. */
  signIn?: SignInState;
}

export interface AppConnection {
  send(frame: string): void;
  close(): void;
}

export interface UploadedObject {
  key: string;
  url: string;
  size: number;
}

/**
 * What `lakebed/client` needs from its surroundings. A frame or a page provides it in a browser, and the headless page
 * in QuickJS. Each sets `globalThis.__LAKEBED_PLATFORM__` before the app's modules load.
 */
export interface AppPlatform {
  /** The absolute URL under which the app is served, ending in a slash. */
  base: string;
  /** The session, when it is known before the app loads. */
  initialSession?: AppSession;
  /** Rejects with a message fit to show. */
  loadSession(): Promise<AppSession>;
  /** Both resolve with the session that now holds, which is the same one when the person backs out. */
  signIn(options: { returnTo?: string }): Promise<AppSession>;
  signOut(): Promise<AppSession>;
  /** What `<SignIn>` asks. A session in the reply holds by then. It rejects only when no answer came. */
  account(request: AccountRequest): Promise<AccountReply<AppSession>>;
  /** Its mail goes to an inbox in the builder. */
  isPreview?: boolean;
  /** Opens Lakebed's WebSocket protocol as the current session. `close` is called once, also when opening fails. */
  connect(listener: { open(): void; message(frame: string): void; close(): void }): AppConnection;
  /** Leaves the app for a URL of another site. */
  leave(url: string): void;
  /** Tells whoever watches the app, such as Preview or `browse`, of an error that the app caught. */
  report(error: unknown): void;
  /** Where the app takes itself to be, when that is not the global `location`. */
  location?: { href: string; pathname: string; search: string; hash: string };
  /** Calls back when the session has changed from outside, as by a sign-in in another tab. */
  onSessionChange?(listener: (session: AppSession) => void): void;
  /** Tells the page of a write, which is not saved until the promise settles. */
  noteWrite?(write: Promise<unknown>): void;
  /** Tells the page of an action, whose result a reload would lose. */
  noteAction?(action: Promise<unknown>): void;
  /** Shows the visitor a failure that the app may not show. */
  showProblem?(message: string): void;
  /** For a check that looks for dead links: by `Routes`, the pattern that it has matched, or `null`. */
  routes?: Map<object, string | null>;
  /** The result that the server has rendered the page with, by a query's key. */
  resultOf?(key: string): unknown;
  /** Set while the server renders the page. */
  rendering?: Rendering;
  /** There is a new build. Loads it at the same route, once that loses nothing. */
  reload(): void;
  upload(blob: Blob, options: { public: boolean }): Promise<UploadedObject>;
  deleteUpload(key: string): Promise<void>;
  uploadUrl(key: string): string;
}

import type { AppAddress } from "./addresses.ts";
import type { ListedProject } from "./api.ts";
import type { CheckedAppApi, LiveAppApi, PreviewApi } from "./app-host.ts";
import type { RepoSummary } from "./git.ts";

/** Names the AppHost of a project's Preview, of its live app, or of the copy that the real browser checks. */
export const appHostName = (projectId: string, kind: "preview" | "live" | "check"): string => `${kind}:${projectId}`;

/** Names the AppHost in which one member tries out a version. */
export const versionHostName = (projectId: string, accountId: string): string =>
  `${appHostName(projectId, "preview")}:${accountId}`;

/** Names the Slug of a whole host name. The dot keeps `localhost` apart from a slug of that name. */
export const slugNameOfHost = (hostname: string): string => `${hostname}.`;

/** What the Worker tells an AppHost with each request: the app's absolute URL, the token in a Preview's, and who asks. */
export const APP_BASE_HEADER = "x-app-base";
/** On a request, that no name was looked up for it. On a response, "yes" when the next like it may come that way. */
export const SHORTCUT_HEADER = "x-page-shortcut";
export const VISITOR_HEADER = "x-visitor-address";
export const PREVIEW_TOKEN_HEADER = "x-preview-token";

/** How often the Worker has sent this request before, to an object that was lost before it answered. */
export const RETRY_HEADER = "x-builder-retries";

/** The `Caller`, as JSON, who opens a page's socket on a Session or an AppHost. */
export const CALLER_HEADER = "x-caller";

/** A request of git's HTTP protocol, with no credentials. */
export interface GitRequest {
  url: string;
  contentType?: string;
  body?: Uint8Array | LongBody;
}

/** A request's body that is streamed, and can be sent again. */
export interface LongBody {
  size: number;
  open(): ReadableStream<Uint8Array> | Promise<ReadableStream<Uint8Array>>;
}

/** An Account, as a Session or an AppHost sees it. */
export interface AccountApi {
  /** Whether the operator's keys serve this user. */
  isTrusted(): Promise<boolean>;
  /** Whether this sign-in or API key still lets its user in. */
  isValid(credential: string): Promise<boolean>;
  lakebedToken(): Promise<string | undefined>;
  listProject(project: ListedProject): Promise<void>;
  markAppRun(projectId: string): Promise<void>;
  unlistProject(id: string): Promise<void>;
  /** Throws when the user has runs in too many other projects. */
  claimRunSlot(projectId: string): Promise<void>;
  gitIdentity(): Promise<{ name: string; email: string }>;
  /** One of the user's own. */
  findRepo(name: string): Promise<RepoSummary | undefined>;
  createRepo(name: string, isPrivate: boolean): Promise<RepoSummary>;
  /** Sends it with the user's token, which never leaves the Account. */
  sendGitRequest(request: GitRequest): Promise<Response>;
}

export interface Accounts {
  getByName(accountId: string): AccountApi;
}

/** A Session, as an Account or an AppHost sees it. The project need not exist any more. */
export interface SessionApi {
  liveAddress(): Promise<AppAddress | undefined>;
  isBusyFor(accountId: string): Promise<boolean>;
  /** Closes the sockets, and ends the Preview URLs and owner sessions, of one credential or one account. */
  disconnect(principal: string): Promise<void>;
}

/** `taken` is another app's now, and `used` was served by one. */
export type Claim = "claimed" | "taken" | "used" | "builders";

export interface NameStatus {
  target: string | null;
  isBuilders: boolean;
  /** Browsers have been given pages at this name's own host. */
  hasServed: boolean;
}

export interface SlugApi {
  /** `takeOver` is the word of the builder's owner that a used name may pass on. */
  claim(hostName: string, takeOver?: boolean): Promise<Claim>;
  status(): Promise<NameStatus>;
  /** Frees the name, if it is this host's. */
  release(hostName: string): Promise<void>;
  target(): Promise<string | null>;
}

/** The other objects that a project calls. */
export interface ProjectObjects {
  preview(): PreviewApi;
  live(): LiveAppApi;
  checked(): CheckedAppApi;
  slug(name: string): SlugApi;
}

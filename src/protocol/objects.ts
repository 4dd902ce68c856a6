import type { AppAddress } from "./addresses.ts";
import type { ListedProject } from "./api.ts";
import type { AppGrants } from "./app.ts";
import type { CompiledCapsule } from "./capsule.ts";
import type { StoredLogEntry } from "./data.ts";
import type { RowPage } from "./database.ts";
import type { RepoSummary } from "./git.ts";
import type { Consent, Replaced, Switched, Unconfirmed } from "./hosting.ts";

/** Names the AppHost of a project's Preview or of its live app. */
export const appHostName = (projectId: string, kind: "preview" | "live"): string => `${kind}:${projectId}`;

/** Names the AppHost in which one member tries out a version. */
export const versionHostName = (projectId: string, accountId: string): string =>
  `${appHostName(projectId, "preview")}:${accountId}`;

/** Names the Slug of a whole host name. The dot keeps `localhost` apart from a slug of that name. */
export const slugNameOfHost = (hostname: string): string => `${hostname}.`;

/** An AppHost, as a Session sees it. */
export interface AppHostApi {
  /** Which of these assets it has yet to be sent. */
  missingAssets(hashes: string[]): Promise<string[]>;
  putAsset(bytes: Uint8Array): Promise<void>;
  /** Serves this build from now on, on the same data. Unless it gives a release, the build before goes on serving. */
  activate(capsule: CompiledCapsule, grants: AppGrants, confirmed: string[]): Promise<Switched>;
  /** As `activate`, for a release that it has kept. */
  rollBack(release: number, confirmed: string[]): Promise<Switched>;
  /** Replaces its data with a backup's, and may roll back with it. */
  restoreBackup(backup: number, consent: Consent): Promise<Replaced | Unconfirmed>;
  /** Serves nothing, and keeps its releases and data. */
  takeDown(): Promise<void>;
  /** The names that it has had, the current one first. There are none before a rename. */
  slugs(): Promise<string[]>;
  setSlugs(slugs: string[]): Promise<void>;
  setAddress(address: AppAddress): Promise<void>;
  /** What it answers at `HERE_PATH`. */
  publicId(): Promise<string>;
  setGrants(grants: AppGrants): Promise<void>;
  /** Empties every table, then runs `seed`. */
  resetData(): Promise<void>;
  /** Every row, or `null` when they hold more than `maxBytes`. */
  exportData(maxBytes: number): Promise<Uint8Array | null>;
  /** Replaces every row with those of an export. */
  importData(bytes: Uint8Array): Promise<void>;
  /** The secret in the Preview URL of this principal, as `principalOf` names it. */
  previewToken(principal: string): Promise<string>;
  /** Ends the Preview URLs, owner sessions and sockets of one credential, or of one account. */
  revoke(principal: string): Promise<void>;
  /** Deletes all that it stores. */
  erase(): Promise<void>;
  /** The newest `limit` entries whose `num` is above `after`, oldest first. */
  logs(after: number, limit: number): Promise<StoredLogEntry[]>;
  /** Each table's name and number of rows. */
  tables(): Promise<{ name: string; rows: number }[]>;
  /** A page of a table, newest first. */
  rows(table: string, cursor: string | null, limit: number): Promise<RowPage>;
  /** The request's path is relative to the app, and its headers say where that is. */
  fetch(request: Request): Promise<Response>;
}

/** What the Worker tells an AppHost with each request: the app's absolute URL, the token in a Preview's, and who asks. */
export const APP_BASE_HEADER = "x-app-base";
export const VISITOR_HEADER = "x-visitor-address";
export const PREVIEW_TOKEN_HEADER = "x-preview-token";

/** The `Caller`, as JSON, who opens a page's socket on a Session or an AppHost. */
export const CALLER_HEADER = "x-caller";

/** A request of git's HTTP protocol, with no credentials. */
export interface GitRequest {
  url: string;
  contentType?: string;
  body?: Uint8Array;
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
  preview(): AppHostApi;
  live(): AppHostApi;
  slug(name: string): SlugApi;
}

import type { AppGrants, StoredLogEntry } from "./app.ts";
import type { CompiledCapsule } from "./capsule.ts";
import type { RowPage } from "./database.ts";
import type { Switched } from "./hosting.ts";

/** Names the AppHost of a project's Preview or of its live app. */
export const appHostName = (projectId: string, kind: "preview" | "live"): string => `${kind}:${projectId}`;

/** An AppHost, as a Session sees it. */
export interface AppHostApi {
  /** Which of these assets it has yet to be sent. */
  missingAssets(hashes: string[]): Promise<string[]>;
  putAsset(bytes: Uint8Array): Promise<void>;
  /** Serves this build from now on, on the same data. Unless it gives a release, the build before goes on serving. */
  activate(capsule: CompiledCapsule, grants: AppGrants, confirmed: string[]): Promise<Switched>;
  /** As `activate`, for a release that it has kept. */
  rollBack(release: number, confirmed: string[]): Promise<Switched>;
  /** Serves nothing, and keeps its releases and data. */
  takeDown(): Promise<void>;
  /** The names that it has had, the current one first. There are none before a rename. */
  slugs(): Promise<string[]>;
  setSlugs(slugs: string[]): Promise<void>;
  setGrants(grants: AppGrants): Promise<void>;
  /** Empties every table, then runs `seed`. */
  resetData(): Promise<void>;
  /** Every row, or `null` when they hold more than `maxBytes`. */
  exportData(maxBytes: number): Promise<Uint8Array | null>;
  /** Replaces every row with those of an export. */
  importData(bytes: Uint8Array): Promise<void>;
  /** The secret in this member's Preview URL. */
  previewToken(accountId: string): Promise<string>;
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

/** An Account, as a Session sees it. */
export interface AccountApi {
  lakebedToken(): Promise<string | undefined>;
}

export interface SlugApi {
  /** True when the name was free or is already this host's. */
  claim(hostName: string): Promise<boolean>;
  target(): Promise<string | null>;
}

/** The other objects that a project calls. */
export interface ProjectObjects {
  preview(): AppHostApi;
  live(): AppHostApi;
  slug(name: string): SlugApi;
}

import type { AppGrants } from "./app.ts";
import type { CompiledCapsule } from "./capsule.ts";

/** Names the AppHost of a project's Preview or of its live app. */
export const appHostName = (projectId: string, kind: "preview" | "live"): string => `${kind}:${projectId}`;

/** An AppHost, as a Session sees it. */
export interface AppHostApi {
  /** Which of these assets it has yet to be sent. */
  missingAssets(hashes: string[]): Promise<string[]>;
  putAsset(hash: string, bytes: Uint8Array): Promise<void>;
  /** Serves this build from now on, on the same data. When it rejects, the build before it goes on serving. */
  activate(capsule: CompiledCapsule, grants: AppGrants): Promise<void>;
  setGrants(grants: AppGrants): Promise<void>;
  /** Empties every table, then runs `seed`. */
  resetData(): Promise<void>;
  /** The secret in this member's Preview URL. */
  previewToken(accountId: string): Promise<string>;
  fetch(request: Request): Promise<Response>;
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

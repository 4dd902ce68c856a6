import type { DeployableProject } from "../deploy/target.ts";
import type { BuildState, DeployTarget } from "../protocol/api.ts";
import type { BrowserSource, Screenshot } from "../protocol/browser.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import type { AccountApi } from "../protocol/objects.ts";
import type { PackageChange } from "../protocol/package-changes.ts";
import type { PackageStore } from "../protocol/packages.ts";
import type { Profile } from "../protocol/profile.ts";
import type { FileAccess } from "../workspace/access.ts";

/** The project that a command acts on. */
export interface Project extends DeployableProject {
  /** Who runs the command. Some steps, such as deploying past a failing test, are for a person alone. */
  actor: "person" | "agent";
  /** The user who runs the command, or for whom the agent does. */
  account(): AccountApi;
  /** Whether what the operator pays for serves this project. */
  isOwnerTrusted(): Promise<boolean>;
  /** Runs work once the project's earlier commands have ended, so that an old build never replaces a newer one. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
  /** The same for git, which has a queue of its own since it may wait long for the network. */
  inGitTurn<T>(work: () => Promise<T>): Promise<T>;
  /** Resolves once every write so far would outlast a crash. */
  flush(): Promise<void>;
  /** The real browser, where there is one. */
  browser(): BrowserSource | undefined;
  /** Told of each picture that a command takes. */
  onScreenshot?(screenshot: Screenshot): void;
  /** Told of what each install adds and removes. */
  onPackageChanges?(changes: PackageChange[]): void;
  /** For writing as the actor. */
  files(): FileAccess;
  source(): Promise<SourceTree>;
  target(): Promise<DeployTarget>;
  /** For these files, on the project's own target unless another is given. */
  profile(source: SourceTree, target?: DeployTarget): Promise<Profile>;
  packageStore(): PackageStore;
  setTarget(target: DeployTarget): Promise<void>;
  /** Stores a build's outcome and tells open pages. A failed one has no `serving`, and leaves the last as it is. */
  recordBuild(source: SourceTree, outcome: Partial<BuildState> & { ok: boolean }): Promise<void>;
}

import type { BuildState, DeployTarget } from "../protocol/api.ts";
import type { AppGrants } from "../protocol/app.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import type { ProjectObjects } from "../protocol/objects.ts";
import type { Settings } from "../protocol/settings.ts";
import type { Sql } from "../storage/sql.ts";

/** The project that a command acts on. */
export interface Project {
  id: string;
  /** Who runs the command. Some steps, such as deploying past a failing test, are for a person alone. */
  actor: "person" | "agent";
  /** Runs work once the project's earlier commands have ended, so that an old build never replaces a newer one. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
  /** The Session's database, for scratch tables and a command's own small records. */
  sql: Sql;
  /** Resolves once every write so far would outlast a crash. */
  flush(): Promise<void>;
  objects: ProjectObjects;
  settings(): Settings;
  source(): Promise<SourceTree>;
  name(): Promise<string>;
  target(): Promise<DeployTarget>;
  grants(): Promise<AppGrants>;
  /** The origin at which people reach this builder. */
  origin(): Promise<string>;
  /** Stores a build's outcome and tells open pages. A failed one has no `serving`, and leaves the last as it is. */
  recordBuild(outcome: Partial<BuildState> & { ok: boolean }): Promise<void>;
  /** The live app's slug, once one is claimed. */
  slug(): Promise<string | undefined>;
  recordLive(live: { slug: string; serving?: string }): Promise<void>;
}

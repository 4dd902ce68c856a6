import type { AppUrls, Confirmation, DeployStep, StepState } from "../protocol/api.ts";
import type { AppGrants } from "../protocol/app.ts";
import type { CompiledCapsule, ReadContent, SourceTree } from "../protocol/capsule.ts";
import type { Manifest } from "../protocol/manifest.ts";
import type { ProjectObjects } from "../protocol/objects.ts";
import type { DeployResult } from "../protocol/operations.ts";
import type { Settings } from "../protocol/settings.ts";
import type { Sql } from "../storage/sql.ts";
import type { QueryCall } from "./probe-plan.ts";

/** What a deploy target may ask of a project. */
export interface DeployableProject {
  id: string;
  /** The Session's database, for scratch tables and a command's own small records. */
  sql: Sql;
  objects: ProjectObjects;
  settings(): Settings;
  name(): Promise<string>;
  grants(): Promise<AppGrants>;
  /** What a person has set. In `grants`, OWNER_USER_ID is always the builder's own. */
  secrets(): Promise<Record<string, string>>;
  /** The origin at which people reach this builder. */
  origin(): Promise<string>;
  /** The live app's slug, once one is claimed. */
  slug(): Promise<string | undefined>;
  recordLive(live: { slug: string; serving?: string }): Promise<void>;
  /** The live app's addresses, once it has a slug. */
  liveUrls(): AppUrls;
  /** The project owner's Lakebed token, or else the builder's when it serves the user who acts. */
  lakebedToken(): Promise<string | undefined>;
  /** Tells open pages how a deploy is getting on. */
  showDeployStep(step: DeployStep, state: StepState): void;
  /** The app on Lakebed, or `null` once an upload has left it broken. */
  recordLakebed(app: { url: string; serving: string } | null): Promise<void>;
}

/** A build that has passed the gates. */
export interface DeployJob {
  project: DeployableProject;
  source: SourceTree;
  readContent: ReadContent;
  capsule: CompiledCapsule;
  manifest: Manifest;
  /** What to ask of the live app, as a guest. */
  queries: QueryCall[];
  /** The ids of what a person has confirmed. It is empty when the agent deploys. */
  confirmed: ReadonlySet<string>;
  /** Called once the host has the build, before the app is probed. */
  onPublished(): Promise<void>;
  /** No person is at hand. `wasCutShort` when a restart came after an earlier try began to publish. */
  unattended?: { wasCutShort: boolean };
  signal?: AbortSignal;
}

/** Lets a caller store how far a deploy has got, so that it can be taken up after a restart. */
export interface DeployWatcher {
  wasCutShort: boolean;
  beforePublish(): Promise<void>;
  afterPublish(): Promise<void>;
}

/** An app that has answered its probe. The model may read all of this. */
export interface Deployed {
  url: string;
  /** The address to give people, where that is not `url`. */
  siteUrl?: string;
  /** What those of the job's `queries` threw that the live app did not answer, by name. */
  unanswered?: Map<string, string>;
  /** Lines to print after the address. */
  notes?: string[];
  /** When the app ends unless it is claimed, as an ISO time. */
  expiresAt?: string | null;
  /** What only this target has. */
  details: Pick<DeployResult, "release" | "backup" | "migrations" | "deployId" | "claimed">;
  /** Steps that were left out, and that another deploy takes once a person confirms them. */
  confirmations?: Confirmation[];
}

export type Target = (job: DeployJob) => Promise<Deployed>;

/** Stops a deploy until a person repeats it with these ids. */
export class NeedsConfirming extends Error {
  readonly confirmations: Confirmation[];
  readonly migrations: DeployResult["migrations"];

  constructor(confirmations: Confirmation[], migrations?: DeployResult["migrations"]) {
    super("A person must confirm this deploy");
    this.confirmations = confirmations;
    this.migrations = migrations;
  }
}

/** Throws unless a person has confirmed all of `needed`. Call it before changing anything. */
export function requireConfirmed({ confirmed }: DeployJob, needed: Confirmation[]): void {
  const missing = needed.filter(({ id }) => !confirmed.has(id));
  if (missing.length > 0) throw new NeedsConfirming(missing);
}

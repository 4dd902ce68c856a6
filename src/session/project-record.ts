import { type AppAddress, type AppsSettings, framedUrlOf, siteUrlOf } from "../protocol/addresses.ts";
import type { AppUrls, BuildState, DeployTarget, ProjectState } from "../protocol/api.ts";
import type { Sql } from "../storage/sql.ts";
import { storedValue } from "../storage/values.ts";

export interface StoredDomain {
  hostname: string;
  /** Its TXT record has been found, and it is served. */
  isProven: boolean;
  /** It has led to the app. A check that fails later does not change the address that people are given. */
  hasWorked: boolean;
  /** What the last check found wrong. */
  problem?: string;
}

export interface ProjectFields {
  id: string;
  name: string;
  ownerId: string;
  /** Missing means the builder's owner. */
  ownerName?: string;
  target: DeployTarget;
  allowedHosts: string[];
  /** Where a member last reached this builder. */
  origin: string;
  /** Where members reached it before that, newest first. */
  otherOrigins?: string[];
  build: BuildState | null;
  /** A slug is claimed before the first deploy ends, so `serving` may be missing. */
  live: { slug: string; serving?: string; domains?: StoredDomain[] } | null;
  lakebed?: { url: string; serving: string } | null;
}

const MAX_OTHER_ORIGINS = 3;

const stored = storedValue<ProjectFields>("project");

/** A project's own facts, read once and written through. */
export class ProjectRecord {
  readonly #sql: Sql;
  readonly #onChange: (state: ProjectState) => void;
  readonly #settings: AppsSettings;
  #fields: ProjectFields;

  constructor(sql: Sql, fields: ProjectFields, settings: AppsSettings, onChange: (state: ProjectState) => void) {
    this.#sql = sql;
    this.#fields = fields;
    this.#settings = settings;
    this.#onChange = onChange;
  }

  static read = stored.get;
  static write = stored.set;

  get fields(): Readonly<ProjectFields> {
    return this.#fields;
  }

  /** Visitors may be at any of the builder's hosts, so the former ones are kept: one origin of each. */
  reachedAt(origin: string): Promise<void> {
    const formerly = [this.#fields.origin, ...(this.#fields.otherOrigins ?? [])];
    const others = formerly.filter((other) => new URL(other).hostname !== new URL(origin).hostname);
    return this.update({ origin, otherOrigins: others.slice(0, MAX_OTHER_ORIGINS) });
  }

  /** The live app's, once it has a slug. */
  get address(): AppAddress | undefined {
    const { origin, otherOrigins, live } = this.#fields;
    const proven = live?.domains?.filter(({ isProven }) => isProven) ?? [];
    const domains = proven.map(({ hostname }) => hostname);
    const domain = proven.find(({ hasWorked }) => hasWorked)?.hostname;
    return live ? { format: 1, origin, otherOrigins, slug: live.slug, domains, domain } : undefined;
  }

  get urls(): AppUrls | undefined {
    const { address } = this;
    return address && { url: framedUrlOf(address), siteUrl: siteUrlOf(this.#settings, address) };
  }

  get state(): ProjectState {
    const { id, name, target, allowedHosts, build, live, lakebed } = this.#fields;
    const { urls } = this;
    return {
      id,
      name,
      target,
      allowedHosts,
      build,
      live: urls && live?.serving ? { ...urls, serving: live.serving } : null,
      lakebed: lakebed ? { ...lakebed, siteUrl: lakebed.url } : null,
    };
  }

  async update(changes: Partial<ProjectFields>): Promise<void> {
    this.#fields = { ...this.#fields, ...changes };
    await stored.set(this.#sql, this.#fields);
    this.#onChange(this.state);
  }
}

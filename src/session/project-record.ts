import type { BuildState, DeployTarget, ProjectState } from "../protocol/api.ts";
import type { Sql } from "../storage/sql.ts";
import { storedValue } from "../storage/values.ts";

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
  build: BuildState | null;
  /** A slug is claimed before the first deploy ends, so `serving` may be missing. */
  live: { slug: string; serving?: string } | null;
  lakebed?: ProjectState["lakebed"];
}

const stored = storedValue<ProjectFields>("project");

/** A project's own facts, read once and written through. */
export class ProjectRecord {
  readonly #sql: Sql;
  readonly #onChange: (state: ProjectState) => void;
  #fields: ProjectFields;

  constructor(sql: Sql, fields: ProjectFields, onChange: (state: ProjectState) => void) {
    this.#sql = sql;
    this.#fields = fields;
    this.#onChange = onChange;
  }

  static read = stored.get;
  static write = stored.set;

  get fields(): Readonly<ProjectFields> {
    return this.#fields;
  }

  get state(): ProjectState {
    const { id, name, target, allowedHosts, origin, build, live, lakebed = null } = this.#fields;
    const served = live?.serving ? { url: `${origin}/a/${live.slug}/`, serving: live.serving } : null;
    return { id, name, target, allowedHosts, build, live: served, lakebed };
  }

  async update(changes: Partial<ProjectFields>): Promise<void> {
    this.#fields = { ...this.#fields, ...changes };
    await stored.set(this.#sql, this.#fields);
    this.#onChange(this.state);
  }
}

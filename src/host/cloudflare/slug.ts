import { retryable } from "cloudflare:durable-objects";
import { DurableObject } from "cloudflare:workers";
import type { Claim, NameStatus, SlugApi } from "../../protocol/objects.ts";
import { openSql } from "../../storage/cloudflare.ts";
import { hasPart, migrate } from "../../storage/sql.ts";

const SCHEMA = [
  ["CREATE TABLE claim (only INTEGER PRIMARY KEY CHECK (only = 1), host TEXT NOT NULL) STRICT"],
  // Whose pages browsers have been given at this name's own host: an AppHost's, or the builder's. It outlasts a claim.
  ["CREATE TABLE served (only INTEGER PRIMARY KEY CHECK (only = 1), host TEXT NOT NULL) STRICT"],
];

const BUILDER = "builder";

/** One public name, a slug or a whole host name, and the AppHost that has it. */
export class Slug extends DurableObject implements SlugApi {
  readonly #sql = openSql(this.ctx.storage);
  #isMigrated = false;

  // Each gives the same when it runs twice.
  static {
    const { claim, release, target, status, serve, keepForBuilder, noteServed } = Slug.prototype;
    retryable(claim, release, target, status, serve, keepForBuilder, noteServed);
  }

  claim(hostName: string, takeOver = false): Promise<Claim> {
    return this.ctx.blockConcurrencyWhile(async () => {
      const { target, served } = await this.#read();
      if (served === BUILDER) return "builders";
      if (target) return target === hostName ? "claimed" : "taken";
      // A service worker and storage outlive their app, and would be the next one's.
      if (served && served !== hostName && !takeOver) return "used";
      await migrate(this.#sql, "slug", SCHEMA);
      await this.#sql.run("INSERT INTO claim VALUES (1, ?)", hostName);
      return "claimed";
    });
  }

  async release(hostName: string): Promise<void> {
    await this.ctx.blockConcurrencyWhile(async () => {
      const { target, served } = await this.#read();
      if (target === hostName) await (served ? this.#sql.run("DELETE FROM claim") : this.ctx.storage.deleteAll());
    });
  }

  async target(): Promise<string | null> {
    return (await this.#read()).target;
  }

  async status(): Promise<NameStatus> {
    const { target, served } = await this.#read();
    return { target, isBuilders: served === BUILDER, hasServed: served !== null };
  }

  /** As `status`, for a request at this name's own host, which its app is about to answer. */
  async serve(): Promise<NameStatus> {
    const { target, served } = await this.#read();
    if (target && served !== target) await this.noteServed(target);
    return this.status();
  }

  /** The builder keeps a host for good, since browsers hold model keys there. It never takes one from an app. */
  keepForBuilder(): Promise<boolean> {
    return this.ctx.blockConcurrencyWhile(async () => {
      const { target, served } = await this.#read();
      if (target || served) return served === BUILDER;
      await this.noteServed(BUILDER);
      return true;
    });
  }

  async noteServed(host: string): Promise<void> {
    await migrate(this.#sql, "slug", SCHEMA);
    await this.#sql.run("REPLACE INTO served VALUES (1, ?)", host);
  }

  async #read(): Promise<{ target: string | null; served: string | null }> {
    const unknown = { target: null, served: null };
    if (!(await hasPart(this.#sql, "slug"))) return unknown;
    if (!this.#isMigrated) await migrate(this.#sql, "slug", SCHEMA);
    this.#isMigrated = true;
    return (
      (await this.#sql.get("SELECT (SELECT host FROM claim) AS target, (SELECT host FROM served) AS served")) ?? unknown
    );
  }
}

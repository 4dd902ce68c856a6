import { DurableObject } from "cloudflare:workers";
import type { SlugApi } from "../protocol/objects.ts";
import { hasPart, migrate, openSql } from "../storage/sql.ts";
import { storedValue } from "../storage/values.ts";

const SCHEMA = [["CREATE TABLE claim (only INTEGER PRIMARY KEY CHECK (only = 1), host TEXT NOT NULL) STRICT"]];

/** In an AppHost: the names that it has had, the current one first. It is unset until a rename. */
export const storedSlugs = storedValue<string[]>("slugs");

/** One public name, and the AppHost that has it. */
export class Slug extends DurableObject implements SlugApi {
  readonly #sql = openSql(this.ctx.storage);

  async claim(hostName: string): Promise<boolean> {
    await migrate(this.#sql, "slug", SCHEMA);
    await this.#sql.run("INSERT OR IGNORE INTO claim VALUES (1, ?)", hostName);
    return (await this.target()) === hostName;
  }

  async release(hostName: string): Promise<void> {
    await this.ctx.blockConcurrencyWhile(async () => {
      if ((await this.target()) === hostName) await this.ctx.storage.deleteAll();
    });
  }

  async target(): Promise<string | null> {
    if (!(await hasPart(this.#sql, "slug"))) return null;
    return (await this.#sql.get<{ host: string }>("SELECT host FROM claim"))?.host ?? null;
  }
}

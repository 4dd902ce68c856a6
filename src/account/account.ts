import { DurableObject } from "cloudflare:workers";
import type { ProjectSummary } from "../protocol/api.ts";
import { randomId, sha256Hex } from "../protocol/digest.ts";
import { ApiError } from "../protocol/errors.ts";
import { SIGN_IN_SECONDS } from "../protocol/limits.ts";
import type { AccountApi } from "../protocol/objects.ts";
import { hasPart, migrate, openSql, type Sql } from "../storage/sql.ts";

const SCHEMA = [
  [
    "CREATE TABLE sign_ins (hash TEXT PRIMARY KEY, expires_at INTEGER NOT NULL) STRICT",
    "CREATE TABLE projects (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL) STRICT",
  ],
  ["CREATE TABLE tokens (service TEXT PRIMARY KEY, token TEXT NOT NULL) STRICT"],
];

/** `basis` is what the sign-in rests on, such as the owner key. When that changes, the stored hash matches no more. */
const hashOf = (secret: string, basis: string) => sha256Hex(`${secret}\0${basis}`);

/** One user: their sign-ins, their tokens, and the index of their projects. */
export class Account extends DurableObject implements AccountApi {
  readonly #sql = openSql(this.ctx.storage);
  #migrated: Promise<void> | undefined;

  async #open(): Promise<Sql> {
    this.#migrated ??= migrate(this.#sql, "account", SCHEMA);
    await this.#migrated;
    return this.#sql;
  }

  /** Gives the secret of a new sign-in. Only its hash is stored. */
  async signIn(basis: string): Promise<string> {
    const sql = await this.#open();
    const secret = randomId(32);
    await sql.run("DELETE FROM sign_ins WHERE expires_at <= ?", Date.now());
    await sql.run("INSERT INTO sign_ins VALUES (?, ?)", hashOf(secret, basis), Date.now() + SIGN_IN_SECONDS * 1000);
    return secret;
  }

  async isSignedIn(secret: string, basis: string): Promise<boolean> {
    if (!this.#migrated && !(await hasPart(this.#sql, "account"))) return false;
    const sql = await this.#open();
    const row = await sql.get(
      "SELECT 1 FROM sign_ins WHERE hash = ? AND expires_at > ?",
      hashOf(secret, basis),
      Date.now(),
    );
    return row !== undefined;
  }

  async signOut(secret: string, basis: string): Promise<void> {
    await (await this.#open()).run("DELETE FROM sign_ins WHERE hash = ?", hashOf(secret, basis));
  }

  async lakebedToken(): Promise<string | undefined> {
    const sql = await this.#open();
    return (await sql.get<{ token: string }>("SELECT token FROM tokens WHERE service = 'lakebed'"))?.token;
  }

  async setLakebedToken(token: string): Promise<void> {
    await (await this.#open()).run("REPLACE INTO tokens VALUES ('lakebed', ?)", token);
  }

  async removeLakebedToken(): Promise<void> {
    await (await this.#open()).run("DELETE FROM tokens WHERE service = 'lakebed'");
  }

  /** Newest first. */
  async projects(): Promise<ProjectSummary[]> {
    return (await this.#open()).all<ProjectSummary>("SELECT id, name FROM projects ORDER BY position DESC");
  }

  async addProject({ id, name }: ProjectSummary, limit: number): Promise<void> {
    const added = await (await this.#open()).get(
      "INSERT INTO projects (id, name) SELECT ?, ? WHERE (SELECT count(*) FROM projects) < ? RETURNING id",
      id,
      name,
      limit,
    );
    if (!added)
      throw new ApiError("limit_reached", `One user has at most ${limit} projects (the MAX_PROJECTS setting)`);
  }

  async removeProject(id: string): Promise<void> {
    await (await this.#open()).run("DELETE FROM projects WHERE id = ?", id);
  }
}

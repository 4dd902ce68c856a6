import { clock } from "../lib/clock.ts";
import { randomId, sha256Hex } from "../lib/digest.ts";
import type { Credential, CredentialKind } from "../protocol/accounts.ts";
import { ApiError } from "../protocol/errors.ts";
import { SIGN_IN_SECONDS } from "../protocol/limits.ts";
import type { Sql } from "../storage/sql.ts";

const MAX_API_KEYS = 50;
const ID_LENGTH = 16;

interface Row {
  hash: string;
  kind: CredentialKind;
  label: string;
  created_at: number;
  expires_at: number;
  basis_check: string | null;
}

const idOf = (hash: string) => hash.slice(0, ID_LENGTH);

/** An account's sign-ins and API keys. Only their hashes are stored. */
export class Credentials {
  readonly #sql: Sql;
  readonly #basis: string;

  /** `basis` is what they rest on, such as the owner key. When that changes, they all end. */
  constructor(sql: Sql, basis: string) {
    this.#sql = sql;
    this.#basis = basis;
  }

  #hashOf(secret: string): string {
    return sha256Hex(`${secret}\0${this.#basis}`);
  }

  async #valid(condition: string, value: string): Promise<Row[]> {
    const query = `SELECT * FROM credentials WHERE ${condition} AND expires_at > ? ORDER BY created_at DESC`;
    const rows = await this.#sql.all<Row>(query, value, clock.now());
    return rows.filter(({ hash, basis_check }) => basis_check === null || basis_check === this.#hashOf(hash));
  }

  async issue(kind: CredentialKind, label: string): Promise<{ id: string; secret: string }> {
    if (kind === "api_key" && (await this.#valid("kind = ?", kind)).length >= MAX_API_KEYS)
      throw new ApiError("limit_reached", `One user has at most ${MAX_API_KEYS} API keys`);
    const secret = randomId(32);
    const hash = this.#hashOf(secret);
    const now = clock.now();
    const expiresAt = kind === "api_key" ? Number.MAX_SAFE_INTEGER : now + SIGN_IN_SECONDS * 1000;
    await this.#sql.run("DELETE FROM credentials WHERE expires_at <= ?", now);
    await this.#sql.run(
      `DELETE FROM visits WHERE credential NOT IN (SELECT substr(hash, 1, ${ID_LENGTH}) FROM credentials)`,
    );
    await this.#sql.run(
      "INSERT INTO credentials (hash, expires_at, kind, label, created_at, basis_check) VALUES (?, ?, ?, ?, ?, ?)",
      ...[hash, expiresAt, kind, label, now, this.#hashOf(hash)],
    );
    return { id: idOf(hash), secret };
  }

  async find(kind: CredentialKind, secret: string): Promise<{ id: string; expiresAt: number } | undefined> {
    const [row] = await this.#valid("hash = ?", this.#hashOf(secret));
    return row?.kind === kind ? { id: idOf(row.hash), expiresAt: row.expires_at } : undefined;
  }

  /** Stands for the basis itself, and changes with it. */
  get idOfBasis(): string {
    return idOf(this.#hashOf("basis"));
  }

  async isValid(id: string): Promise<boolean> {
    if (id === this.idOfBasis) return true;
    return (await this.#valid(`substr(hash, 1, ${ID_LENGTH}) = ?`, id)).length > 0;
  }

  async list(kind: CredentialKind, currentId: string): Promise<Credential[]> {
    return (await this.#valid("kind = ?", kind)).map(({ hash, label, created_at }) => ({
      id: idOf(hash),
      label,
      createdAt: new Date(created_at).toISOString(),
      current: idOf(hash) === currentId,
    }));
  }

  noteVisit(id: string, projectId: string): Promise<void> {
    return this.#sql.run("INSERT OR IGNORE INTO visits VALUES (?, ?)", id, projectId);
  }

  /** Gives the projects that it has visited. */
  async revoke(kind: CredentialKind, id: string): Promise<string[]> {
    const query = `DELETE FROM credentials WHERE kind = ? AND substr(hash, 1, ${ID_LENGTH}) = ? RETURNING 1`;
    if (!(await this.#sql.get(query, kind, id)))
      throw new ApiError("not_found", `There is no such ${kind === "api_key" ? "API key" : "sign-in"}`);
    const visits = await this.#sql.all<{ project: string }>(
      "DELETE FROM visits WHERE credential = ? RETURNING project",
      id,
    );
    return visits.map(({ project }) => project);
  }
}

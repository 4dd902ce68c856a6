import type { SourceTree } from "../protocol/capsule.ts";
import { sha256Hex } from "../protocol/digest.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Version } from "../protocol/versions.ts";
import { putBlob, readBlob } from "../storage/blobs.ts";
import { migrate, type Sql, type SqlExecutor } from "../storage/sql.ts";
import { storedValue } from "../storage/values.ts";
import { encodeManifest, readManifest, sourceOf } from "./manifest.ts";
import { isGitPath, type Tree } from "./tree.ts";
import { keepBlob, type Workspace } from "./workspace.ts";

const SCHEMA = [
  [
    `CREATE TABLE versions (
      num INTEGER PRIMARY KEY, label TEXT NOT NULL, name TEXT, created_at TEXT NOT NULL, run_id TEXT,
      manifest TEXT NOT NULL, data TEXT NOT NULL DEFAULT 'none', data_hash TEXT
    ) STRICT`,
  ],
];

const COLUMNS = "CAST(num AS TEXT) AS id, label, name, created_at AS createdAt, run_id AS runId, data";

export const MANUAL_EDITS = "Manual edits";

/** Set while a person's edits are in no version. */
const unkeptEdits = storedValue<true>("unkept_manual_edits");

export const noteManualEdits = (sql: SqlExecutor): Promise<void> => unkeptEdits.set(sql, true);

export interface VersionHooks {
  /** Preview's rows, or `null` when they are too many to keep. */
  exportData(): Promise<Uint8Array | null>;
  onChange(): void;
}

export const migrateVersions = (sql: Sql): Promise<void> => migrate(sql, "versions", SCHEMA);

/** The files that a project was created with. */
export async function firstSource(sql: Sql): Promise<SourceTree> {
  const first = await sql.get<{ manifest: string }>("SELECT manifest FROM versions WHERE num = 1");
  return sourceOf(sql, first ? await readManifest(sql, first.manifest) : new Map());
}

/** A project's history: manifests over the workspace's own stored contents. Nothing in it is ever deleted. */
export class Versions {
  readonly #sql: Sql;
  readonly #workspace: Workspace;
  readonly #hooks: VersionHooks;

  constructor(sql: Sql, workspace: Workspace, hooks: VersionHooks) {
    this.#sql = sql;
    this.#workspace = workspace;
    this.#hooks = hooks;
  }

  list(): Promise<Version[]> {
    return this.#sql.all<Version>(`SELECT ${COLUMNS} FROM versions ORDER BY num DESC`);
  }

  async get(id: string): Promise<Version> {
    const { manifest: _manifest, dataHash: _dataHash, ...version } = await this.#row(id);
    return version;
  }

  async #row(id: string) {
    const query = `SELECT ${COLUMNS}, manifest, data_hash AS dataHash FROM versions WHERE num = ?`;
    const row = await this.#sql.get<Version & { manifest: string; dataHash: string | null }>(query, id);
    if (!row) throw new ApiError("not_found", "There is no such version");
    return row;
  }

  /** Gives the id of a version that holds the files as they are: the newest if it does, or else a new one. */
  async checkpoint(label: string, { runId = null as string | null, always = false } = {}): Promise<string> {
    const { num, added } = await this.#sql.transaction(async (transaction) => {
      await unkeptEdits.delete(transaction);
      const manifest = encodeManifest(this.#workspace.tree);
      const newest = await transaction.get<{ num: number; manifest: string }>(
        "SELECT num, manifest FROM versions ORDER BY num DESC LIMIT 1",
      );
      if (!always && newest?.manifest === sha256Hex(manifest)) return { num: newest.num, added: false };
      await this.#keepContents(transaction, newest && (await readManifest(transaction, newest.manifest)));
      const num = (newest?.num ?? 0) + 1;
      await transaction.run(
        "INSERT INTO versions (num, label, created_at, run_id, manifest) VALUES (?, ?, ?, ?, ?)",
        ...[num, label, new Date().toISOString(), runId, await keep(transaction, manifest)],
      );
      return { num, added: true };
    });
    if (added) {
      // The files are safe by now, whatever becomes of Preview.
      await this.keepData(String(num)).catch(console.error);
      this.#hooks.onChange();
    }
    return String(num);
  }

  /** Makes a version if a person has edited since the last. It also holds what the run has written so far. */
  async keepEditsDuringRun(): Promise<void> {
    if (await unkeptEdits.get(this.#sql)) await this.checkpoint(`${MANUAL_EDITS} during a run`);
  }

  async #keepContents(transaction: SqlExecutor, alreadyKept: Tree | undefined): Promise<void> {
    for (const [path, node] of this.#workspace.tree) {
      if (isGitPath(path)) continue;
      const kept = alreadyKept?.get(path);
      if (node.kind === "file" && !(kept?.kind === "file" && kept.hash === node.hash))
        await keepBlob(transaction, node.hash);
    }
  }

  /** Keeps Preview's rows as they are now with this version. */
  async keepData(id: string): Promise<void> {
    const bytes = await this.#hooks.exportData();
    await this.#sql.transaction(async (transaction) => {
      const hash = bytes && (await keep(transaction, bytes));
      const state: Version["data"] = hash ? "kept" : "too_large";
      await transaction.run("UPDATE versions SET data = ?, data_hash = ? WHERE num = ?", state, hash, id);
    });
  }

  async rename(id: string, name: string | null): Promise<Version> {
    await this.#sql.run("UPDATE versions SET name = ? WHERE num = ?", name, id);
    this.#hooks.onChange();
    return this.get(id);
  }

  async tree(id: string): Promise<Tree> {
    return readManifest(this.#sql, (await this.#row(id)).manifest);
  }

  async source(id: string): Promise<SourceTree> {
    return sourceOf(this.#sql, await this.tree(id));
  }

  /** The files just before this version. */
  async sourceBefore(id: string): Promise<SourceTree> {
    const num = Number((await this.#row(id)).id);
    return num > 1 ? this.source(String(num - 1)) : sourceOf(this.#sql, new Map());
  }

  /** Preview's rows as they were when the version was made, if they were kept. */
  async data(id: string): Promise<Uint8Array | undefined> {
    const { dataHash } = await this.#row(id);
    return dataHash ? readBlob(this.#sql, dataHash) : undefined;
  }
}

async function keep(transaction: SqlExecutor, bytes: Uint8Array): Promise<string> {
  const hash = await putBlob(transaction, bytes);
  await keepBlob(transaction, hash);
  return hash;
}

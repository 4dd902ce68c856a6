import { clock } from "../lib/clock.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import { ApiError } from "../protocol/errors.ts";
import type { ChunkTree, Version } from "../protocol/versions.ts";
import { putBlob, readBlob } from "../storage/blobs.ts";
import { chunksOf } from "../storage/chunked.ts";
import { migrate, type Sql, type SqlExecutor } from "../storage/sql.ts";
import { type FileAccess, observedAccess } from "./access.ts";
import type { Draft } from "./draft.ts";
import type { Step } from "./history/lineage.ts";
import { losesContent, type RunAuthor, unkeptEdits, unkeptRun } from "./history/unkept.ts";
import { differingPaths, encodeTree, readTree, sourceOf, sourceWith } from "./stored-tree.ts";
import { isGitPath, type Tree } from "./tree.ts";
import { keepBlob, type Workspace } from "./workspace.ts";

const SCHEMA = [
  [
    `CREATE TABLE versions (
      num INTEGER PRIMARY KEY, label TEXT NOT NULL, name TEXT, created_at TEXT NOT NULL, run_id TEXT,
      manifest TEXT NOT NULL, data TEXT NOT NULL DEFAULT 'none', data_hash TEXT
    ) STRICT`,
  ],
  [
    "ALTER TABLE versions ADD COLUMN is_agents INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE versions ADD COLUMN restores INTEGER",
    // In a store of 0.1.0, a version of edits during a run holds the run's work too.
    "UPDATE versions SET is_agents = 1 WHERE run_id IS NOT NULL OR label = 'Manual edits during a run'",
    "UPDATE versions SET restores = substr(label, 18) + 0 WHERE run_id IS NULL AND label GLOB 'Restored version [0-9]*'",
  ],
  // From here on `manifest` and `data_hash` may name a tree of chunks, which an earlier release cannot read.
  [],
];

const COLUMNS = "CAST(num AS TEXT) AS id, label, name, created_at AS createdAt, run_id AS runId, data";

export const MANUAL_EDITS = "Manual edits";
export const EDITS_DURING_RUN = `${MANUAL_EDITS} during a run`;
const DATA_CHANGED = "Preview's data changed";

interface CheckpointOptions {
  /** Adds a version although the newest holds the same files. */
  always?: boolean;
  /** The version that the files have gone back to. */
  restores?: string;
  /** Runs once the files are safe, and before Preview's rows are kept. */
  replaceData?(): Promise<void>;
}

export interface VersionHooks {
  /** Preview's rows, or `null` when they are too many to keep. If their root is `known`, they may come without blobs. */
  exportData(known: string | undefined): Promise<ChunkTree | null>;
  onChange(): void;
}

export const migrateVersions = (sql: Sql): Promise<void> => migrate(sql, "versions", SCHEMA);

/** The files that a project was created with. */
export async function firstSource(sql: Sql): Promise<SourceTree> {
  const first = await sql.get<{ manifest: string }>("SELECT manifest FROM versions WHERE num = 1");
  return sourceOf(sql, first ? await readTree(sql, first.manifest) : new Map());
}

/** A project's history: stored trees over the workspace's own stored contents. Nothing in it is ever deleted. */
export class Versions {
  readonly #sql: Sql;
  readonly #workspace: Workspace;
  readonly #hooks: VersionHooks;
  /** Who last wrote each path that people have changed since the newest version. */
  readonly #writers = new Map<string, object>();
  #run: RunAuthor | undefined;

  constructor(sql: Sql, workspace: Workspace, hooks: VersionHooks) {
    this.#sql = sql;
    this.#workspace = workspace;
    this.#hooks = hooks;
  }

  list(): Promise<Version[]> {
    return this.#sql.all<Version>(`SELECT ${COLUMNS} FROM versions ORDER BY num DESC`);
  }

  /** Newest first, from version `upTo` if that is given. */
  steps(upTo?: string): Promise<Step[]> {
    const columns = "CAST(num AS TEXT) AS id, label, run_id AS runId, is_agents AS isAgents, restores";
    return this.#sql.all(
      `SELECT ${columns} FROM versions WHERE num <= ifnull(?, num) ORDER BY num DESC`,
      upTo ? Number(upTo) : null,
    );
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

  /** The workspace for one writer: the agent, or one request or shell of a person's. */
  filesFor(actor: "person" | "agent"): FileAccess {
    const writer = {};
    return observedAccess(this.#workspace, {
      onChange: async (draft, transaction) => {
        const added = await this.#admit(draft, transaction, writer, actor === "agent" ? this.#run : undefined);
        return added ? () => this.#announce(added) : undefined;
      },
    });
  }

  /** What the agent writes from now on is this run's. So is what it may have written before a restart. */
  handTo(run: RunAuthor): Promise<void> {
    this.#run = run;
    return this.#sql.transaction(async (transaction) => {
      if (!(await unkeptEdits.get(transaction))) await unkeptRun.set(transaction, run);
    });
  }

  /**
   * Makes a version ahead of a change, and gives its id, in two cases. The change passes from people to the agent or
   * back, so that no version mixes the two. Or a person replaces what another writer left and no version holds.
   */
  async #admit(draft: Draft, transaction: SqlExecutor, writer: object, run?: RunAuthor): Promise<string | undefined> {
    const paths = [...draft.changes.keys()].filter((path) => !isGitPath(path));
    if (paths.length === 0) return undefined;
    const others = paths.filter((path) => this.#writers.get(path) !== writer);
    const mustKeep = run
      ? await unkeptEdits.get(transaction)
      : (await unkeptRun.get(transaction)) || (await losesContent(draft, transaction, others));
    const kept = mustKeep ? await this.#keep(transaction, run ? EDITS_DURING_RUN : MANUAL_EDITS) : undefined;
    if (!run) for (const path of paths) this.#writers.set(path, writer);
    await (run ? unkeptRun.set(transaction, run) : unkeptEdits.set(transaction, true));
    return kept?.isNew ? kept.id : undefined;
  }

  /** Gives the id of a version that holds the files as they are: the newest if it does, or else a new one. */
  async checkpoint(label: string, options?: CheckpointOptions): Promise<string> {
    const { id, isNew } = await this.#sql.transaction((transaction) => this.#keep(transaction, label, options));
    try {
      await options?.replaceData?.();
    } finally {
      if (isNew) await this.#announce(id);
    }
    return id;
  }

  /** As `checkpoint`, for a version that also holds Preview's rows as they are. No earlier version's rows are replaced. */
  async checkpointWithData(): Promise<string> {
    const { id, isNew } = await this.#sql.transaction((transaction) => this.#keep(transaction, MANUAL_EDITS));
    if (isNew) return this.#announce(id);
    return (await this.#lacksRows(id)) ? this.checkpoint(DATA_CHANGED, { always: true }) : id;
  }

  /** If this is the newest version and Preview's rows have changed since, adds one with its files and those rows. */
  async withCurrentData(id: string): Promise<string> {
    if (!(await this.#lacksRows(id))) return id;
    const copy = await this.#sql.get<{ num: number }>(
      `INSERT INTO versions (num, label, created_at, manifest) SELECT num + 1, ?, ?, manifest FROM versions
       WHERE num = ? AND num = (SELECT max(num) FROM versions) RETURNING num`,
      ...[DATA_CHANGED, clock.iso(), id],
    );
    return copy ? this.#announce(String(copy.num)) : id;
  }

  async #lacksRows(id: string): Promise<boolean> {
    const { dataHash } = await this.#row(id);
    const rows = await this.#hooks.exportData(dataHash ?? undefined).catch(console.error);
    return rows !== undefined && (rows?.root ?? null) !== dataHash;
  }

  /** Makes a version if a person has edited since the last. What a run has written waits for the run's end. */
  async keepEditsDuringRun(): Promise<void> {
    const kept = await this.#sql.transaction(
      async (transaction) => (await unkeptEdits.get(transaction)) && this.#keep(transaction, EDITS_DURING_RUN),
    );
    if (kept?.isNew) await this.#announce(kept.id);
  }

  /** Changes that a run made get that run's label, whatever is given. */
  async #keep(transaction: SqlExecutor, label: string, { always = false, restores }: CheckpointOptions = {}) {
    const run = await unkeptRun.get(transaction);
    await unkeptRun.delete(transaction);
    await unkeptEdits.delete(transaction);
    this.#writers.clear();
    const { tree } = this.#workspace;
    const newest = await transaction.get<{ num: number; manifest: string }>(
      "SELECT num, manifest FROM versions ORDER BY num DESC LIMIT 1",
    );
    const changed = differingPaths(newest ? await readTree(transaction, newest.manifest) : new Map(), tree);
    if (!always && newest && changed.length === 0) return { id: String(newest.num), isNew: false };
    for (const node of changed.map((path) => tree.get(path)))
      if (node?.kind === "file") await keepBlob(transaction, node.hash);
    const num = (newest?.num ?? 0) + 1;
    await transaction.run(
      "INSERT INTO versions (num, label, created_at, run_id, is_agents, restores, manifest) VALUES (?, ?, ?, ?, ?, ?, ?)",
      ...[num, run?.label ?? label, clock.iso(), run?.runId ?? null, run ? 1 : 0, restores ?? null],
      await keepTree(transaction, await encodeTree(tree)),
    );
    return { id: String(num), isNew: true };
  }

  async #announce(id: string): Promise<string> {
    // The files are safe by now, whatever becomes of Preview.
    await this.#keepData(id).catch(console.error);
    this.#hooks.onChange();
    return id;
  }

  /** Keeps Preview's rows as they are now with this version. It is called once for each, so no chunk loses its last user. */
  async #keepData(id: string): Promise<void> {
    const newest = await this.#sql.get<{ hash: string }>(
      "SELECT data_hash AS hash FROM versions WHERE data_hash IS NOT NULL ORDER BY num DESC LIMIT 1",
    );
    const rows = await this.#hooks.exportData(newest?.hash);
    await this.#sql.transaction(async (transaction) => {
      const hash = rows && (await keepTree(transaction, rows));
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
    return readTree(this.#sql, (await this.#row(id)).manifest);
  }

  async source(id: string): Promise<SourceTree> {
    return sourceOf(this.#sql, await this.tree(id));
  }

  /** The files just before this version. */
  async treeBefore(id: string): Promise<Tree> {
    const num = Number((await this.#row(id)).id);
    return num > 1 ? this.tree(String(num - 1)) : new Map();
  }

  async sourceBefore(id: string): Promise<SourceTree> {
    return sourceOf(this.#sql, await this.treeBefore(id));
  }

  /** Files of several versions, as one source. */
  sourceWith(files: SourceTree["files"]): SourceTree {
    return sourceWith(this.#sql, files);
  }

  content(hash: string): Promise<Uint8Array> {
    return readBlob(this.#sql, hash);
  }

  /** The chunks of Preview's rows as they were when the version was made, if they were kept. */
  async data(id: string): Promise<Uint8Array[] | undefined> {
    const { dataHash } = await this.#row(id);
    return dataHash ? Array.fromAsync(chunksOf(this.#sql, dataHash)) : undefined;
  }
}

async function keepTree(transaction: SqlExecutor, { root, blobs }: ChunkTree): Promise<string> {
  for (const [hash, bytes] of blobs) await keepBlob(transaction, await putBlob(transaction, bytes, hash));
  return root;
}

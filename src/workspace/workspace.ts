import { Pace } from "../lib/pace.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import { ApiError } from "../protocol/errors.ts";
import { deleteBlob, migrateBlobs, putBlob, readBlob } from "../storage/blobs.ts";
import { dropSpools } from "../storage/spool.ts";
import { migrate, type Sql, type SqlExecutor } from "../storage/sql.ts";
import { addUsage, Draft, NO_USAGE, usageOf } from "./draft.ts";
import { Pins } from "./pins.ts";
import { sourceOf } from "./stored-tree.ts";
import { FileError, followLinks, IndexedTree, isGitPath, type Node, nodeAt, type Tree } from "./tree.ts";

const SCHEMA = [
  [
    "CREATE TABLE nodes (path TEXT PRIMARY KEY, node TEXT NOT NULL, hash TEXT) STRICT, WITHOUT ROWID",
    "CREATE INDEX nodes_by_hash ON nodes (hash) WHERE hash IS NOT NULL",
    // Contents that stay although no file holds them, such as those of versions.
    "CREATE TABLE kept_blobs (hash TEXT PRIMARY KEY) STRICT, WITHOUT ROWID",
    // Contents that were replaced while a snapshot might still read them.
    "CREATE TABLE loose_blobs (hash TEXT PRIMARY KEY) STRICT, WITHOUT ROWID",
  ],
];

const MAX_READING_TRIES = 5;
/** What one query takes. */
const QUERY_MS = 0.04;

export async function keepBlob(sql: SqlExecutor, hash: string): Promise<void> {
  await sql.run("INSERT OR IGNORE INTO kept_blobs (hash) VALUES (?)", hash);
  await new Pace().spend(2 * QUERY_MS);
}

export async function isKept(sql: SqlExecutor, hash: string): Promise<boolean> {
  await new Pace().spend(QUERY_MS);
  return (await sql.get("SELECT 1 FROM kept_blobs WHERE hash = ?", hash)) !== undefined;
}

async function deleteIfUnused(sql: SqlExecutor, hash: string): Promise<void> {
  const used = await sql.get(
    "SELECT 1 FROM nodes WHERE hash = ?1 UNION ALL SELECT 1 FROM kept_blobs WHERE hash = ?1 LIMIT 1",
    hash,
  );
  if (!used) await deleteBlob(sql, hash);
  await new Pace().spend(used ? QUERY_MS : 5 * QUERY_MS);
}

/** Told after each change: of the files, or of git's refs and index alone. */
type OnChange = (what: "files" | "git") => void;

/** A project's files. Names and sizes are held in memory too, so only contents cost a query. */
export class Workspace {
  readonly #sql: Sql;
  readonly #tree: Map<string, Node>;
  readonly #onChange: OnChange;
  readonly #pins = new Pins();
  #usage = NO_USAGE;
  #changes = 0;
  #snapshot: SourceTree | undefined;

  private constructor(sql: Sql, tree: Map<string, Node>, onChange: OnChange) {
    this.#sql = sql;
    this.#tree = tree;
    this.#onChange = onChange;
    for (const [path, node] of tree) this.#usage = addUsage(this.#usage, usageOf(path, node));
  }

  static async open(sql: Sql, onChange: OnChange): Promise<Workspace> {
    await migrateBlobs(sql);
    await migrate(sql, "workspace", SCHEMA);
    await dropSpools(sql);
    const rows = await sql.all<{ path: string; node: string }>("SELECT path, node FROM nodes");
    const tree = new IndexedTree(rows.map(({ path, node }) => [path, JSON.parse(node)]));
    const workspace = new Workspace(sql, tree, onChange);
    await workspace.collect();
    return workspace;
  }

  /** Deletes the replaced contents that no snapshot can read any more. */
  collect(): Promise<void> {
    return this.#sql.transaction(async (transaction) => {
      this.#pins.forgetUnreachable();
      for (const { hash } of await transaction.all<{ hash: string }>("SELECT hash FROM loose_blobs")) {
        if (this.#pins.has(hash)) continue;
        await deleteIfUnused(transaction, hash);
        await transaction.run("DELETE FROM loose_blobs WHERE hash = ?", hash);
      }
    });
  }

  /** For reading contents in ranges, and spooling new ones. Only `change` may store a file. */
  get sql(): Sql {
    return this.#sql;
  }

  get tree(): Tree {
    return this.#tree;
  }

  /** For reading that pauses. If it fails after a change came between its steps, it starts again. */
  async reading<T>(work: () => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      const before = this.#changes;
      try {
        return await work();
      } catch (error) {
        if (before === this.#changes || tries === MAX_READING_TRIES) throw error;
      }
    }
  }

  /** The file at a path, following links. */
  file(path: string): Extract<Node, { kind: "file" }> {
    const node = nodeAt(this.#tree, followLinks(this.#tree, path));
    if (node?.kind !== "file") throw new FileError(node ? "EISDIR" : "ENOENT", path);
    return node;
  }

  /** Reads in a transaction, so that no write replaces the content between finding its hash and reading it. */
  read(path: string): Promise<{ bytes: Uint8Array<ArrayBuffer>; hash: string }> {
    return this.#sql.transaction((transaction) => this.readIn(transaction, path));
  }

  async readIn(transaction: SqlExecutor, path: string): Promise<{ bytes: Uint8Array<ArrayBuffer>; hash: string }> {
    const { hash } = this.file(path);
    return { bytes: await readBlob(transaction, hash), hash };
  }

  /** The files as they are now, without `.git`. The same object is given until one of them changes. */
  async source(): Promise<SourceTree> {
    // In a transaction, so that it never pins a content that a change under way has just deleted.
    return this.#snapshot ?? this.#sql.transaction(async () => (this.#snapshot ??= this.#takeSnapshot()));
  }

  /** Whether no file has changed since `source` gave this. */
  isCurrent(source: SourceTree): boolean {
    return source.files === this.#snapshot?.files;
  }

  #takeSnapshot(): SourceTree {
    const source = sourceOf(this.#sql, this.#tree);
    this.#pins.add(source.files);
    return source;
  }

  /** Stores all that `plan` drafts, or nothing. No other change runs meanwhile, so a plan may check, then write. */
  async change<T>(plan: (draft: Draft, transaction: SqlExecutor) => T | Promise<T>): Promise<T> {
    let visible = false;
    let inGit = false;
    const result = await this.#sql.transaction(async (transaction) => {
      const draft = new Draft(this.#tree);
      const planned = await plan(draft, transaction);
      for (const { path } of draft.envFiles())
        throw new ApiError(
          "forbidden",
          `${path} cannot be written. A person sets the app's secrets in the project's Publish tab`,
        );
      const usage = draft.usageAfter(this.#usage);
      await this.#store(transaction, draft);

      this.#usage = usage;
      this.#changes++;
      for (const [path, node] of draft.changes) {
        if (node) this.#tree.set(path, node);
        else this.#tree.delete(path);
        visible ||= !isGitPath(path);
        inGit ||= /^\.git(?:$|\/(?:HEAD|index|config|refs))/.test(path);
      }
      if (visible) this.#snapshot = undefined;
      return planned;
    });
    if (visible || inGit) this.#onChange(visible ? "files" : "git");
    return result;
  }

  async #store(transaction: SqlExecutor, { changes, contents, stored }: Draft): Promise<void> {
    const pace = new Pace();
    for (const [hash, bytes] of contents) await putBlob(transaction, bytes, hash);
    const replaced = new Set(stored);
    for (const [path, node] of changes) {
      const before = this.#tree.get(path);
      if (before?.kind === "file") replaced.add(before.hash);
      if (node) {
        const hash = node.kind === "file" ? node.hash : null;
        await transaction.run("REPLACE INTO nodes VALUES (?, ?, ?)", path, JSON.stringify(node), hash);
      } else {
        await transaction.run("DELETE FROM nodes WHERE path = ?", path);
      }
      await pace.spend(2 * QUERY_MS);
    }
    for (const hash of replaced) {
      if (this.#pins.has(hash)) await transaction.run("INSERT OR IGNORE INTO loose_blobs VALUES (?)", hash);
      else await deleteIfUnused(transaction, hash);
      await pace.spend(QUERY_MS);
    }
  }
}

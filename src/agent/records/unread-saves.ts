import { Pace } from "../../lib/pace.ts";
import { ApiError } from "../../protocol/errors.ts";
import type { SqlExecutor } from "../../storage/sql.ts";
import type { Draft } from "../../workspace/draft.ts";
import { isGitPath } from "../../workspace/tree.ts";

// An unread save is a file that a person saved after a chat began, and that the chat's agent has not read since.

/** The paths whose file a draft makes, replaces or removes. */
function rewrittenPaths({ tree, changes }: Draft): string[] {
  const hashOf = (node: ReturnType<typeof changes.get>) => (node?.kind === "file" ? node.hash : undefined);
  return [...changes.keys()].filter((path) => !isGitPath(path) && hashOf(changes.get(path)) !== hashOf(tree.get(path)));
}

export async function recordSaves(draft: Draft, transaction: SqlExecutor): Promise<void> {
  // A lock file follows from package.json, and reading it would only fill the model's context.
  for (const path of rewrittenPaths(draft).filter((path) => !`/${path}`.endsWith("/package-lock.json"))) {
    await transaction.run(
      draft.changes.get(path)?.kind === "file"
        ? "INSERT OR IGNORE INTO unread_saves SELECT ?, id FROM chats WHERE conversation IS NOT NULL"
        : "DELETE FROM unread_saves WHERE path = ?",
      path,
    );
    await new Pace().spend(0.04);
  }
}

export function markRead(sql: SqlExecutor, chatId: string, path: string): Promise<void> {
  return sql.run("DELETE FROM unread_saves WHERE path = ? AND chat_id = ?", path, chatId);
}

export async function unreadSaves(sql: SqlExecutor, chatId: string): Promise<string[]> {
  const rows = await sql.all<{ path: string }>("SELECT path FROM unread_saves WHERE chat_id = ? ORDER BY path", chatId);
  return rows.map(({ path }) => path);
}

/** Refuses a draft that would lose an unread save. One that moves the file loses nothing. */
export async function protectSaves(draft: Draft, transaction: SqlExecutor, chatId: string): Promise<void> {
  const unread = new Set(await unreadSaves(transaction, chatId));
  for (const path of rewrittenPaths(draft).filter((path) => unread.has(path))) {
    const saved = draft.tree.get(path);
    if (saved?.kind !== "file") continue;
    if ([...draft.changes.values()].some((node) => node?.kind === "file" && node.hash === saved.hash)) continue;
    throw new ApiError(
      "stale",
      `Conflict: the person saved ${path} after you last read it, so it was left as it is. ` +
        "Read all of it with read_file, wait for the result, and keep their changes.",
    );
  }
}

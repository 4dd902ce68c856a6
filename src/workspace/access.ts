import type { SqlExecutor } from "../storage/sql.ts";
import type { Draft } from "./draft.ts";
import type { Workspace } from "./workspace.ts";

/** What a shell or a route needs of a workspace. */
export type FileAccess = Pick<Workspace, "tree" | "source" | "read" | "readIn" | "change">;

/** Runs in a change's transaction, before anything is stored. Throwing refuses the change. */
type OnChange = (draft: Draft, transaction: SqlExecutor) => Promise<void>;

/** The workspace as one party uses it. */
export function observedAccess(workspace: Workspace, { onChange }: { onChange: OnChange }): FileAccess {
  return {
    tree: workspace.tree,
    source: () => workspace.source(),
    read: (path) => workspace.read(path),
    readIn: (transaction, path) => workspace.readIn(transaction, path),
    change: (plan) =>
      workspace.change(async (draft, transaction) => {
        const planned = await plan(draft, transaction);
        await onChange(draft, transaction);
        return planned;
      }),
  };
}

import type { SqlExecutor } from "../storage/sql.ts";
import type { Draft } from "./draft.ts";
import type { Workspace } from "./workspace.ts";

/** What a shell or a route needs of a workspace. */
export type FileAccess = Pick<Workspace, "tree" | "sql" | "source" | "read" | "readIn" | "change">;

type AfterCommit = () => Promise<unknown>;

/** Runs in a change's transaction, before anything is stored. Throwing refuses the change. */
type OnChange = (draft: Draft, transaction: SqlExecutor) => Promise<AfterCommit | undefined> | Promise<void>;

/** The workspace as one party uses it. What `onChange` gives is called once the change is stored. */
export function observedAccess(workspace: FileAccess, { onChange }: { onChange: OnChange }): FileAccess {
  return {
    tree: workspace.tree,
    sql: workspace.sql,
    source: () => workspace.source(),
    read: (path) => workspace.read(path),
    readIn: (transaction, path) => workspace.readIn(transaction, path),
    async change(plan) {
      const { planned, afterwards } = await workspace.change(async (draft, transaction) => ({
        planned: await plan(draft, transaction),
        afterwards: await onChange(draft, transaction),
      }));
      if (afterwards) await afterwards();
      return planned;
    },
  };
}

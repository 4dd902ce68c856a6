import { Filling } from "./filling.ts";
import { withRoomFor } from "./room.ts";
import { type Node, sortedNodes } from "./tree.ts";
import type { Workspace } from "./workspace.ts";

/** A project's files at one moment, without `.git`, as another object can read them. */
export interface Original {
  nodes: Map<string, Node>;
  read(path: string): Promise<Uint8Array>;
}

export async function originalOf(workspace: Workspace): Promise<Original> {
  const { read } = await workspace.source();
  return { nodes: new Map(sortedNodes(workspace.tree)), read };
}

/** Fills a new project, one file at a time. If this throws, the caller erases the project. */
export function copyInto(workspace: Workspace, { nodes, read }: Original): Promise<void> {
  return withRoomFor(nodes, async () => {
    const filling = new Filling(workspace);
    for (const [path, node] of nodes) {
      const bytes = node.kind === "file" && (await read(path));
      await filling.add(bytes ? bytes.length : 0, (draft) =>
        bytes ? draft.write(path, bytes, node.mode) : draft.put(path, node),
      );
    }
    await filling.flush();
  });
}

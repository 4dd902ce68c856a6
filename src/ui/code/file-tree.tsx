import { useSignal } from "@preact/signals";
import { CircleAlert, File, Folder as FolderIcon, FolderOpen } from "lucide-preact";
import { Link } from "../components/link.tsx";
import { Menu } from "../components/menu.tsx";
import { projectPath } from "../lib/router.ts";
import type { CodeStore } from "./code-store.ts";
import { pathActions } from "./file-actions.ts";

/** A folder with more files than this starts closed. */
const MAX_OPEN_FILES = 20;

interface TreeProps {
  projectId: string;
  code: CodeStore;
  /** Empty, or ending in a slash. */
  folder: string;
  /** Every file below it, and every empty folder with a slash at its end. */
  paths: string[];
  shown: string | undefined;
}

function Folder({ name, ...tree }: TreeProps & { name: string }) {
  const chosen = useSignal<boolean>();
  const matters = [tree.shown, ...tree.code.stuck.value].some((path) => path?.startsWith(tree.folder));
  const isOpen = chosen.value ?? (tree.paths.length <= MAX_OPEN_FILES || matters);
  function toggle() {
    chosen.value = !isOpen;
  }
  return (
    <li>
      <div class="row folder">
        <button type="button" class="choice" aria-expanded={isOpen} onClick={toggle}>
          {isOpen ? <FolderOpen /> : <FolderIcon />}
          <span class="name">{name}</span>
        </button>
        <Menu label={`Actions for ${tree.folder}`} items={pathActions(tree.code, tree.folder.slice(0, -1), true)} />
      </div>
      {isOpen && <FileTree {...tree} />}
    </li>
  );
}

export function FileTree(tree: TreeProps) {
  const { projectId, code, folder, paths, shown } = tree;
  const inside = paths.filter((path) => path !== folder);
  const children = [...Map.groupBy(inside, (path) => /^[^/]*\/?/.exec(path.slice(folder.length))?.[0] ?? "")];
  const isFolder = (name: string) => Number(name.endsWith("/"));
  const failing = new Set(code.diagnostics.value.flatMap(({ path, severity }) => (severity === "error" ? path : [])));
  const isStuck = (name: string) => code.stuck.value.includes(folder + name);
  return (
    <ul class="file-tree">
      {children
        .sort(([a], [b]) => isFolder(b) - isFolder(a) || a.localeCompare(b))
        .map(([name, below]) =>
          isFolder(name) ? (
            <Folder key={name} {...tree} name={name.slice(0, -1)} folder={folder + name} paths={below} />
          ) : (
            <li key={name}>
              <Link
                class={failing.has(folder + name) || isStuck(name) ? "choice failed" : "choice"}
                to={projectPath(projectId, "code", folder + name)}
                label={folder + name}
                title={isStuck(name) ? "Has edits that are not saved" : undefined}
                current={folder + name === shown}
              >
                {isStuck(name) ? <CircleAlert /> : <File />}
                <span class="name">{name}</span>
              </Link>
            </li>
          ),
        )}
    </ul>
  );
}

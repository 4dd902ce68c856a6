import { FilePlus, Pencil, Trash2 } from "lucide-preact";
import { ask } from "../components/ask.tsx";
import type { MenuItem } from "../components/menu.tsx";
import { failedWith } from "../lib/api.ts";
import type { CodeStore } from "./code-store.ts";

/** A browser would resolve `..` in a URL before the server could refuse it. */
function checked(typed: string): string {
  const path = typed.replace(/^\/+/, "");
  if (path.split("/").some((part) => /^\.{0,2}$/.test(part))) throw new Error("Give a path such as client/page.tsx");
  return path;
}

/** `folder` is empty, or ends in a slash. */
export const createFile = (code: CodeStore, folder: string): void =>
  ask({
    title: "New file",
    text: "Folders in its path are made too.",
    field: { label: "Path", initial: folder },
    action: "Create",
    run: async (path) => code.write(checked(path), new Blob()),
  });

export function uploadFiles(code: CodeStore, files: File[], folder: string): void {
  const left = [...files];
  async function upload(into: string, replace: boolean): Promise<void> {
    for (const file of [...left]) {
      const path = checked([into.replace(/\/+$/, ""), file.name].filter(Boolean).join("/"));
      try {
        await code.write(path, file, { replace });
        left.shift();
        replace = false;
      } catch (error) {
        if (!failedWith(error, "stale")) throw error;
        const text = "The file that is there now stays in History.";
        return ask({ title: `Replace ${path}?`, text, action: "Replace", danger: true, run: () => upload(into, true) });
      }
    }
  }
  ask({
    title: files.length === 1 ? `Upload ${files[0]?.name}` : `Upload ${files.length} files`,
    field: {
      label: "Into the folder",
      initial: files.every(({ type }) => type.startsWith("image/")) ? "assets" : folder,
      optional: true,
    },
    action: "Upload",
    run: (into) => upload(into, false),
  });
}

export const pathActions = (code: CodeStore, path: string, isFolder: boolean): MenuItem[] => [
  ...(isFolder ? [{ icon: FilePlus, label: "New file here", run: () => createFile(code, `${path}/`) }] : []),
  {
    icon: Pencil,
    label: "Rename or move",
    run: () =>
      ask({
        title: `Rename ${path}`,
        field: { label: "Path", initial: path },
        action: "Rename",
        run: async (to) => to === path || code.move(path, checked(to)),
      }),
  },
  {
    icon: Trash2,
    label: "Delete",
    run: () =>
      ask({
        title: `Delete ${path}?`,
        text: `${isFolder ? "Everything in it goes too. " : ""}History can bring it back.`,
        action: "Delete",
        danger: true,
        run: () => code.remove(path),
      }),
  },
];

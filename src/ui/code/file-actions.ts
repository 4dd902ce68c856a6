import { FilePlus, Pencil, Trash2 } from "lucide-preact";
import { ask } from "../components/ask.tsx";
import type { MenuItem } from "../components/menu.tsx";
import type { CodeStore } from "./code-store.ts";
import type { OpenFile } from "./open-file.ts";
import { checkedPath } from "./paths.ts";
import { Upload } from "./upload.ts";

/** `folder` is empty, or ends in a slash. */
export const createFile = (code: CodeStore, folder: string): void =>
  ask({
    title: "New file",
    text: "Folders in its path are made too.",
    field: { label: "Path", initial: folder },
    action: "Create",
    async run(typed) {
      const path = checkedPath(typed);
      await code.write(path, new Blob());
      code.show(path);
      // The dialog holds the focus until it has closed.
      setTimeout(() => code.focus(path, { line: 1, column: 1 }));
    },
  });

export const uploadFiles = (code: CodeStore, files: File[], folder: string): void =>
  ask({
    title: files.length === 1 ? `Upload ${files[0]?.name}` : `Upload ${files.length} files`,
    field: {
      label: "Into the folder",
      initial: files.every(({ type }) => type.startsWith("image/")) ? "assets" : folder,
      optional: true,
    },
    action: "Upload",
    async run(into) {
      code.upload.value = await Upload.start(code, files, into);
    },
  });

export const moveEdits = (code: CodeStore, file: OpenFile): void =>
  ask({
    title: "Move your edits to another file",
    text: "If the file has a new name, give that, and your edits are merged into it. Any other path makes a new file.",
    field: { label: "Path", initial: file.path },
    action: "Move",
    async run(typed) {
      const to = code.asListed(checkedPath(typed));
      await (to === file.path ? file.keepMine() : file.moveEditsTo(to));
    },
  });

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
        run: async (to) => checkedPath(to) === path.normalize() || code.move(path, checkedPath(to)),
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

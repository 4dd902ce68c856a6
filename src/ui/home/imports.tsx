import { useSignal } from "@preact/signals";
import { FileArchive, FolderGit2 } from "lucide-preact";
import { Button } from "../components/button.tsx";
import { FileButton } from "../components/file-button.tsx";
import { Problem } from "../components/notice.tsx";
import { api } from "../lib/api.ts";
import { navigate, projectPath } from "../lib/router.ts";
import { useTask } from "../lib/task.ts";
import { OpenRepoDialog } from "./open-repo.tsx";

export function Imports() {
  const isOpen = useSignal(false);
  const task = useTask();
  const setOpen = (value: boolean) => () => {
    isOpen.value = value;
  };

  const upload = ([zip]: File[]) =>
    task.run(async () => {
      if (!zip) return;
      const name =
        zip.name
          .replace(/\.zip$/i, "")
          .trim()
          .slice(0, 100)
          .toWellFormed() || "Imported app";
      const { id } = await api("POST /v1/imports", { query: { name }, body: zip });
      navigate(projectPath(id, "preview"));
    });

  return (
    <>
      <div>
        <Button variant="quiet" icon={FolderGit2} onClick={setOpen(true)}>
          Open from GitHub
        </Button>
        <FileButton variant="quiet" icon={FileArchive} accept=".zip" busy={task.busy.value} onPick={upload}>
          {task.busy.value ? "Importing…" : "Import a zip"}
        </FileButton>
      </div>
      <Problem text={task.error.value} />
      {isOpen.value && <OpenRepoDialog onClose={setOpen(false)} />}
    </>
  );
}

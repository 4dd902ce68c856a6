import { useSignal } from "@preact/signals";
import type { Version } from "../../protocol/versions.ts";
import { counted } from "../../protocol/words.ts";
import { Button } from "../components/button.tsx";
import { Checkbox } from "../components/checkbox.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { api } from "../lib/api.ts";
import { useResource } from "../lib/resource.ts";
import { useTask } from "../lib/task.ts";
import type { PaneProps } from "../project/project-store.ts";

const MAX_NAMED = 3;

interface RestoreProps extends PaneProps {
  title: string;
  action: string;
  versionId: string;
  /** The version whose changes the person means to undo. Only others are warned of. */
  undoing?: string;
  withData?: boolean;
  onRestored?(): Promise<unknown>;
  onClose(): void;
}

export const nameOf = ({ name, label }: Version): string => name ?? label;

export function RestoreDialog({
  project,
  title,
  action,
  versionId,
  undoing,
  onRestored,
  onClose,
  ...initial
}: RestoreProps) {
  const path = `${project.path}/versions`;
  const list = useResource<{ versions: Version[] }>(path);
  const withData = useSignal(initial.withData ?? false);
  const task = useTask();

  const restore = () =>
    task.run(async () => {
      await project.saveEdits();
      await api("POST", `${path}/${versionId}/restore`, { body: { data: withData.value } });
      onClose();
      await onRestored?.();
    });

  return (
    <Dialog title={title} onClose={onClose}>
      <Loaded resource={list} label="Looking at the history">
        {({ versions }) => {
          const hasData = versions.find(({ id }) => id === versionId)?.data === "kept";
          const others = versions.filter(({ id }) => Number(id) > Number(versionId) && id !== undoing);
          const names = others.slice(0, MAX_NAMED).map((version) => `“${nameOf(version)}”`);
          return (
            <>
              <p class="muted">
                The files go back to version {versionId}. That is added as a new version, so nothing in History is lost.
              </p>
              {others.length > 0 && (
                <Notice tone="warning">
                  This {undoing && "also "}undoes {counted(others.length, undoing ? "other version" : "later version")}:{" "}
                  {names.join(", ")}
                  {others.length > MAX_NAMED && " and more"}.
                </Notice>
              )}
              <Checkbox label="Bring back Preview's data from then" value={withData} disabled={!hasData} />
              <small>
                {withData.value
                  ? "Preview's rows are replaced, and kept with a version."
                  : "Preview keeps the rows that it has now."}
                {!hasData && " That version has none of its own."} The live app is not touched.
              </small>
            </>
          );
        }}
      </Loaded>
      <Problem text={task.error.value} />
      <footer>
        <Button onClick={onClose}>Cancel</Button>
        <Button variant="primary" busy={task.busy.value} onClick={restore}>
          {action}
        </Button>
      </footer>
    </Dialog>
  );
}

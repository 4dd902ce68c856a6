import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { counted } from "../../lib/words.ts";
import type { Version } from "../../protocol/versions.ts";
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

export interface RestoreProps extends PaneProps {
  title: string;
  action?: string;
  versionId: string;
  withData?: boolean;
  keepEdits?: boolean;
  /** What becomes of the files. Without it, the dialog names the later versions. */
  children?: ComponentChildren;
  /** False until `children` can say so. */
  isExplained?: boolean;
  onRestored?(): Promise<unknown>;
  onClose(): void;
}

export const nameOf = ({ name, label }: Version): string => name ?? label;

export const firstFew = (names: string[]): string =>
  names.slice(0, MAX_NAMED).join(", ") + (names.length > MAX_NAMED ? " and more" : "");

function LaterVersions({ versionId, versions }: { versionId: string; versions: Version[] }) {
  const later = versions.filter(({ id }) => Number(id) > Number(versionId)).map((version) => `“${nameOf(version)}”`);
  return (
    <>
      <p class="muted">
        The files go back to version {versionId}. That is added as a new version, so nothing in History is lost.
      </p>
      {later.length > 0 && (
        <Notice tone="warning">
          This undoes {counted(later.length, "later version")}: {firstFew(later)}.
        </Notice>
      )}
    </>
  );
}

export function RestoreDialog(props: RestoreProps) {
  const { project, title, action = "Restore", versionId, keepEdits, children, onRestored, onClose } = props;
  const list = useResource("GET /v1/projects/{id}/versions", { id: project.id }, project.revisions.versions.value);
  const withData = useSignal(props.withData ?? false);
  const task = useTask();
  const isReady = list.value.value !== undefined && props.isExplained !== false;

  const restore = () =>
    task.run(async () => {
      await project.saveEdits();
      const body = { data: withData.value, keepEdits, keepRows: true };
      await api("POST /v1/projects/{id}/versions/{version}/restore", { id: project.id, version: versionId, body });
      onClose();
      await onRestored?.();
    });

  return (
    <Dialog title={title} onClose={onClose}>
      <Loaded resource={list} label="Looking at the history">
        {({ versions }) => {
          const hasData = versions.find(({ id }) => id === versionId)?.data === "kept";
          return (
            <>
              {children ?? <LaterVersions versionId={versionId} versions={versions} />}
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
        <Button variant="primary" busy={task.busy.value} disabled={!isReady} onClick={restore}>
          {action}
        </Button>
      </footer>
    </Dialog>
  );
}

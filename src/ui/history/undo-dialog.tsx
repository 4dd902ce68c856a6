import { counted } from "../../lib/words.ts";
import { Loaded } from "../components/loaded.tsx";
import { Notice } from "../components/notice.tsx";
import { useResource } from "../lib/resource.ts";
import { firstFew, RestoreDialog, type RestoreProps } from "./restore-dialog.tsx";

/** Takes back a turn and those after it. `versionId` holds the files from before it. */
export function UndoDialog({ runId, ...props }: RestoreProps & { runId: string }) {
  const { project, versionId } = props;
  const effects = useResource(
    "GET /v1/projects/{id}/versions/{version}/undo",
    { id: project.id, version: versionId },
    project.revisions.files.value,
  );
  return (
    <RestoreDialog {...props} keepEdits isExplained={effects.value.value !== undefined}>
      <p class="muted">
        The agent's changes are taken back. That is added as a new version, so nothing in History is lost.
      </p>
      <Loaded resource={effects} label="Comparing">
        {({ turns, kept, lost }) => {
          const others = turns.filter((turn) => turn.runId !== runId).map(({ label }) => `“${label}”`);
          return (
            <>
              {others.length > 0 && (
                <Notice tone="warning">
                  This also undoes {counted(others.length, "later turn")}: {firstFew(others)}.
                </Notice>
              )}
              {lost.length > 0 && (
                <Notice tone="warning">
                  Edits by hand in {firstFew(lost)} overlap with the agent's. Those are taken back too.
                </Notice>
              )}
              {kept.length > 0 && <Notice tone="info">Edits by hand stay in {firstFew(kept)}.</Notice>}
            </>
          );
        }}
      </Loaded>
    </RestoreDialog>
  );
}

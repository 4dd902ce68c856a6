import { Package } from "lucide-preact";
import type { Confirmation } from "../../protocol/api.ts";
import { ROLL_BACK } from "../../protocol/backups.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Section } from "../components/section.tsx";
import { api, confirmationsIn } from "../lib/api.ts";
import { formatTime } from "../lib/format.ts";
import { useResource } from "../lib/resource.ts";
import type { PaneProps } from "../project/project-store.ts";
import { offerRestore } from "./restore-backup.tsx";

/** A rollback leaves the rows as migrations made them. The backup from before the first of those undoes them too. */
function WayBack({ projectId, risks }: { projectId: string; risks: Confirmation[] }) {
  const [backup] = risks.flatMap((risk) => risk.backup ?? []).sort((a, b) => a.id - b.id);
  if (!backup) return null;
  const restore = () => offerRestore({ projectId, backup: backup.id }, [], [ROLL_BACK + backup.release]);
  return (
    <span class="other-way">
      <Button onClick={restore}>Restore backup {backup.id} instead</Button>
    </span>
  );
}

export function Releases({ project }: PaneProps) {
  const list = useResource("GET /v1/projects/{id}/live/releases", { id: project.id }, project.state.value);
  if (list.value.value?.releases.length === 0) return null;

  const rollBack = (id: number, risks: Confirmation[] = []): void =>
    ask({
      title: `Serve release ${id}?`,
      text: (
        <>
          {risks.map(({ message }) => message).join(" ") ||
            "Visitors get its code at once. The app's data stays as it is."}
          <WayBack projectId={project.id} risks={risks} />
        </>
      ),
      action: risks.length > 0 ? "Confirm and roll back" : "Roll back",
      danger: risks.length > 0,
      run: () =>
        api("POST /v1/projects/{id}/live/releases/{release}/rollback", {
          id: project.id,
          release: id,
          body: { confirm: risks.map((risk) => risk.id) },
        }).catch((error) => rollBack(id, confirmationsIn(error))),
    });

  return (
    <Section title="Releases" text="The newest 50 deploys to built-in hosting are kept, and any can be served again.">
      <Loaded resource={list} label="Loading the releases">
        {({ releases }) => (
          <ul class="rows">
            {releases.map(({ id, createdAt, current }) => (
              <li key={id}>
                <Package />
                <span class="name">
                  Release {id} <small>{formatTime(createdAt)}</small>
                </span>
                {current ? (
                  <span class="badge accent">Live</span>
                ) : (
                  <Button variant="quiet" label={`Roll back to release ${id}`} onClick={() => rollBack(id)}>
                    Roll back
                  </Button>
                )}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

import { Archive, Download, X } from "lucide-preact";
import { contentsOf } from "../../protocol/backups.ts";
import type { Backup } from "../../protocol/hosting.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Section } from "../components/section.tsx";
import { api, urlOf } from "../lib/api.ts";
import { formatTime } from "../lib/format.ts";
import { useResource } from "../lib/resource.ts";
import type { PaneProps } from "../project/project-store.ts";
import { offerRestore } from "./restore-backup.tsx";

export function Backups({ project }: PaneProps) {
  const list = useResource("GET /v1/projects/{id}/live/backups", { id: project.id }, project.state.value);
  const { backups: made = [], daily = [] } = list.value.value ?? {};
  const backups = [...made, ...daily].sort((a, b) => b.id - a.id);
  if (backups.length === 0) return null;

  const restore = (backup: number) => offerRestore({ projectId: project.id, backup, onTried: list.load });
  const remove = (backup: Backup) =>
    ask({
      title: `Delete backup ${backup.id}?`,
      text: `It has ${contentsOf(backup)}, and cannot be brought back. The live app is not touched.`,
      action: "Delete",
      danger: true,
      run: () =>
        api("DELETE /v1/projects/{id}/live/backups/{backup}", { id: project.id, backup: backup.id }).finally(list.load),
    });

  return (
    <Section
      title="Backups"
      text="The live app's rows and uploads: daily while they change, and from before an import, a restore, a migration or a risky change of schema."
    >
      <ul class="rows">
        {backups.map((backup) => {
          const { id, reason, createdAt } = backup;
          return (
            <li key={id} class="backup">
              <Archive />
              <span class="name">
                {`Backup ${id}: ${reason}`} <small>{`${contentsOf(backup)}, ${formatTime(createdAt)}`}</small>
              </span>
              <a
                class="button quiet icon-only"
                href={urlOf("GET /v1/projects/{id}/live/backups/{backup}", {
                  id: project.id,
                  backup: id,
                  query: { format: "2" },
                })}
                download
                aria-label={`Download backup ${id}`}
                title={`Download backup ${id}`}
              >
                <Download />
              </a>
              <Button variant="quiet" label={`Restore backup ${id}`} onClick={() => restore(id)}>
                Restore
              </Button>
              <Button variant="quiet" icon={X} label={`Delete backup ${id}`} onClick={() => remove(backup)} />
            </li>
          );
        })}
      </ul>
    </Section>
  );
}

import { Archive } from "lucide-preact";
import type { Backup } from "../../protocol/hosting.ts";
import { counted } from "../../protocol/words.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Section } from "../components/section.tsx";
import { api } from "../lib/api.ts";
import { formatTime } from "../lib/format.ts";
import { useResource } from "../lib/resource.ts";
import type { PaneProps } from "../project/project-store.ts";

export function Backups({ project }: PaneProps) {
  const path = `${project.path}/live/backups`;
  const list = useResource<{ backups: Backup[] }>(path, project.state.value);
  const backups = list.value.value?.backups ?? [];
  if (backups.length === 0) return null;
  const restore = (id: number) =>
    ask({
      title: `Restore backup ${id}?`,
      text: "It replaces every row of the live app. The rows that are there now become a backup first.",
      action: "Restore",
      danger: true,
      run: () => api("POST", `${path}/${id}/restore`).then(list.load),
    });
  return (
    <Section title="Backups" text="The live app's rows, from before an import or a risky change of schema.">
      <ul class="rows">
        {backups.map(({ id, reason, rows, createdAt }) => (
          <li key={id}>
            <Archive />
            <span class="name">
              {reason} <small>{`${counted(rows, "row")}, ${formatTime(createdAt)}`}</small>
            </span>
            <a class="button quiet" href={`/v1${path}/${id}`} download aria-label={`Download backup ${id}`}>
              Download
            </a>
            <Button variant="quiet" label={`Restore backup ${id}`} onClick={() => restore(id)}>
              Restore
            </Button>
          </li>
        ))}
      </ul>
    </Section>
  );
}

import { Archive, Package } from "lucide-preact";
import type { Confirmation } from "../../protocol/api.ts";
import type { Backup, Release } from "../../protocol/hosting.ts";
import { counted } from "../../protocol/words.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Section } from "../components/section.tsx";
import { api, RequestError } from "../lib/api.ts";
import { formatTime } from "../lib/format.ts";
import { useResource } from "../lib/resource.ts";
import type { PaneProps } from "../project/project-store.ts";

export function Releases({ project }: PaneProps) {
  const path = `${project.path}/live/releases`;
  const list = useResource<{ releases: Release[] }>(path, project.state.value);
  if (list.value.value?.releases.length === 0) return null;

  const rollBack = (id: number, risks: Confirmation[] = []) =>
    ask({
      title: `Serve release ${id}?`,
      text:
        risks.map(({ message }) => message).join(" ") ||
        "Visitors get its code at once. The app's data stays as it is.",
      action: risks.length > 0 ? "Confirm and roll back" : "Roll back",
      danger: risks.length > 0,
      run: () =>
        api("POST", `${path}/${id}/rollback`, { body: { confirm: risks.map((risk) => risk.id) } }).catch((error) => {
          if (!(error instanceof RequestError) || !error.confirmations) throw error;
          rollBack(id, error.confirmations);
        }),
    });

  return (
    <Section title="Releases" text="Each deploy to built-in hosting is kept, and any can be served again.">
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

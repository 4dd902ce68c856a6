import { Archive, Download, X } from "lucide-preact";
import type { Confirmation } from "../../protocol/api.ts";
import { contentsOf, KEEP_RELEASE, ROLL_BACK } from "../../protocol/backups.ts";
import type { Backup } from "../../protocol/hosting.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Section } from "../components/section.tsx";
import { api, confirmationsIn, urlOf } from "../lib/api.ts";
import { formatTime } from "../lib/format.ts";
import { useResource } from "../lib/resource.ts";
import type { PaneProps } from "../project/project-store.ts";

const EFFECT =
  "It replaces every row of the live app, and brings back its uploads. The data that is there now becomes a backup first.";
const KEEPING = "What the live schema does not declare stays stored, and hidden.";

export function Backups({ project }: PaneProps) {
  const list = useResource("GET /v1/projects/{id}/live/backups", { id: project.id }, project.state.value);
  const backups = list.value.value?.backups ?? [];
  if (backups.length === 0) return null;

  /** `agreed` has the ids from the questions before this one. */
  function restore(id: number, risks: Confirmation[] = [], agreed: string[] = []) {
    const confirm = [...agreed, ...risks.map((risk) => risk.id)];
    const rollsBack = confirm.some((known) => known.startsWith(ROLL_BACK));
    const effect = confirm.includes(KEEP_RELEASE) ? `${EFFECT} ${KEEPING}` : EFFECT;
    ask({
      title: `Restore backup ${id}${rollsBack ? " and roll back" : ""}?`,
      text: (
        <>
          {risks.map(({ message }) => message).join(" ") || effect}
          {rollsBack && (
            <span class="other-way">
              <Button onClick={() => restore(id, [], [KEEP_RELEASE])}>Keep the live release instead</Button>
            </span>
          )}
        </>
      ),
      action: rollsBack ? "Roll back and restore" : risks.length > 0 ? "Confirm and restore" : "Restore",
      danger: true,
      run: () =>
        api("POST /v1/projects/{id}/live/backups/{backup}/restore", {
          id: project.id,
          backup: id,
          body: { ask: true, confirm },
        })
          .catch((error) => restore(id, confirmationsIn(error), confirm))
          .finally(list.load),
    });
  }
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
      text="The live app's rows and uploads, from before an import, a restore or a risky change of schema."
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

import type { Confirmation } from "../../protocol/api.ts";
import { KEEP_RELEASE, ROLL_BACK } from "../../protocol/backups.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { api, confirmationsIn } from "../lib/api.ts";

const EFFECT =
  "It replaces every row of the live app, and brings back its uploads. The data that is there now becomes a backup first.";
const KEEPING = "What the live schema does not declare stays stored, and hidden.";

interface Restore {
  projectId: string;
  backup: number;
  /** Called after each try. */
  onTried?(): void;
}

/** `agreed` has the ids from the questions before this one. */
export function offerRestore(restore: Restore, risks: Confirmation[] = [], agreed: string[] = []): void {
  const { projectId, backup, onTried } = restore;
  const confirm = [...agreed, ...risks.map((risk) => risk.id)];
  const rollsBack = confirm.some((known) => known.startsWith(ROLL_BACK));
  const effect = confirm.includes(KEEP_RELEASE) ? `${EFFECT} ${KEEPING}` : EFFECT;
  ask({
    title: `Restore backup ${backup}${rollsBack ? " and roll back" : ""}?`,
    text: (
      <>
        {risks.map(({ message }) => message).join(" ") || effect}
        {rollsBack && (
          <span class="other-way">
            <Button onClick={() => offerRestore(restore, [], [KEEP_RELEASE])}>Keep the live release instead</Button>
          </span>
        )}
      </>
    ),
    action: rollsBack ? "Roll back and restore" : risks.length > 0 ? "Confirm and restore" : "Restore",
    danger: true,
    run: () =>
      api("POST /v1/projects/{id}/live/backups/{backup}/restore", {
        id: projectId,
        backup,
        body: { ask: true, confirm },
      })
        .catch((error) => offerRestore(restore, confirmationsIn(error), confirm))
        .finally(onTried),
  });
}

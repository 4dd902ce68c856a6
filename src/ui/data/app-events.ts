import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { AppEvent, AppKind } from "../../protocol/data.ts";
import { urlOf } from "../lib/api.ts";
import { listen } from "../project/event-socket.ts";
import type { ProjectStore } from "../project/project-store.ts";

/** Grows when an app's rows or log change, and after a reconnection. A tab that is hidden does not listen. */
export function useAppRevision(project: ProjectStore, app: AppKind, subject: AppEvent["type"]): number {
  const revision = useSignal(0);
  useEffect(() => {
    let hangUp: (() => void) | undefined;
    function follow() {
      hangUp?.();
      hangUp = undefined;
      if (document.hidden) return;
      hangUp = listen<AppEvent>(urlOf("GET /v1/projects/{id}/apps/{app}/events", { id: project.id, app }), {
        event: ({ type }) => type === subject && revision.value++,
        up: () => revision.value++,
        // The project's own socket tells the person.
        down() {},
      });
    }
    follow();
    document.addEventListener("visibilitychange", follow);
    return () => {
      document.removeEventListener("visibilitychange", follow);
      hangUp?.();
    };
  }, [project, app, subject]);
  return revision.value;
}

import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import type { AppKind } from "../../protocol/data.ts";
import { useAppRevision } from "../data/app-events.ts";
import { TYPING_MS } from "../data/view.ts";
import { api } from "../lib/api.ts";
import { Resource } from "../lib/resource.ts";
import type { ProjectStore } from "../project/project-store.ts";

/** However many people come, the list is read again only this often. */
const REFRESH_MS = 1000;

interface View {
  search: string;
  /** The cursor of each page after the first, up to the one that shows. */
  cursors: string[];
}

export type UsersStore = ReturnType<typeof useUsers>;

/** One page of an app's users, kept current. Those that show stay until the next have come. */
export function useUsers(project: ProjectStore, app: AppKind) {
  const where = { id: project.id, app };
  const view = useSignal<View>({ search: "", cursors: [] });
  const { page, timers } = useMemo(() => {
    const page = new Resource(async () => {
      const asked = view.peek();
      const query = {
        search: asked.search.trim() || undefined,
        cursor: asked.cursors.at(-1),
      };
      return { ...(await api("GET /v1/projects/{id}/apps/{app}/users", { ...where, query })), asked };
    });
    return { page, timers: { typing: 0, refresh: 0, loadedAt: -REFRESH_MS } };
  }, []);

  const state = project.state.value;
  // A new release may have other roles, or other ways to sign in.
  const release = app === "live" ? state?.live?.serving : state?.build?.serving;
  const revision = useAppRevision(project, app, "users");
  useLayoutEffect(() => {
    timers.refresh ||= setTimeout(
      () => {
        Object.assign(timers, { refresh: 0, loadedAt: performance.now() });
        page.load();
      },
      timers.loadedAt + REFRESH_MS - performance.now(),
    );
  }, [revision, release]);
  useEffect(
    () => () => {
      clearTimeout(timers.refresh);
      clearTimeout(timers.typing);
    },
    [],
  );

  function show(some: Partial<View>, delayMs = 0) {
    view.value = { ...view.value, cursors: [], ...some };
    clearTimeout(timers.typing);
    timers.typing = setTimeout(page.load, delayMs);
  }
  const { cursors } = view.value;
  const isCurrent = page.value.value?.asked === view.value;
  const back = () => show({ cursors: cursors.slice(0, -1) });
  const isEmptied = isCurrent && cursors.length > 0 && page.value.value?.users.length === 0;
  useLayoutEffect(() => void (isEmptied && back()), [isEmptied]);

  return {
    project,
    app,
    where,
    page,
    view: view.value,
    isCurrent: isCurrent && !isEmptied,
    /** To issue a reset, and to touch the owner's account. */
    isTrusted: app === "preview" || project.role.value === "owner",
    search: (search: string) => show({ search }, TYPING_MS),
    showAll: () => show({ search: "" }),
    back: () => isCurrent && back(),
    forward: (next: string) => isCurrent && show({ cursors: [...cursors, next] }),
    /** A request whose reply was lost may have been done, so the list is read again either way. */
    changing: <T>(request: Promise<T>): Promise<T> => request.finally(page.load),
  };
}

import { computed, signal } from "@preact/signals";

const path = signal(location.pathname);
addEventListener("popstate", () => {
  path.value = location.pathname;
});

/** `/` is Home, and `/projects/<id>[/<tab>]` a project. */
export const route = computed(() => {
  const [, projectId, tab] = /^\/projects\/([^/]+)(?:\/([^/]+))?/.exec(path.value) ?? [];
  return { projectId, tab };
});

export const projectPath = (id: string, tab?: string): string => `/projects/${id}${tab ? `/${tab}` : ""}`;

export function navigate(to: string): void {
  if (to !== location.pathname) history.pushState(null, "", to);
  path.value = location.pathname;
}

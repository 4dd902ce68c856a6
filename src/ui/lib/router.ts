import { computed, signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { MAIN_CHAT } from "../../protocol/chat-rules.ts";

const here = () => location.pathname + location.search;

const address = signal(here());
const moveListeners = new Set<() => void>();

/** Closes whatever was open over the page. */
export function announceMove(): void {
  for (const listener of moveListeners) listener();
}

addEventListener("popstate", () => {
  announceMove();
  address.value = here();
});

/** Calls `listener` on Back, Forward, a link or a change of user, but not when the page corrects its own address. */
export function useMove(listener: () => void): void {
  useLayoutEffect(() => {
    moveListeners.add(listener);
    return () => void moveListeners.delete(listener);
  }, [listener]);
}

const encodePath = (path: string): string => path.split("/").map(encodeURIComponent).join("/");

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** `/` is Home, `/account` the account, and `/projects/<id>[/<tab>[/<what it shows>]][?chat=<id>]` a project. */
export const route = computed(() => {
  const { pathname, searchParams } = new URL(address.value, location.origin);
  const [, projectId, tab, subject = ""] = /^\/projects\/([^/]+)(?:\/([^/]+)(?:\/(.*))?)?/.exec(pathname) ?? [];
  const chatId = searchParams.get("chat") ?? MAIN_CHAT;
  return { isAccount: pathname === "/account", projectId, tab, subject: decoded(subject), chatId };
});

/** Within the open project, the chat stays unless another is named. */
export function projectPath(id: string, tab?: string, subject?: string, chatId?: string): string {
  const chat = chatId ?? (route.value.projectId === id ? route.value.chatId : MAIN_CHAT);
  const path = ["/projects", id, tab, subject && encodePath(subject)].filter(Boolean).join("/");
  return chat === MAIN_CHAT ? path : `${path}?chat=${encodeURIComponent(chat)}`;
}

export function navigate(to: string, { replace = false } = {}): void {
  if (to !== here() && !replace) announceMove();
  if (to !== here()) history[replace ? "replaceState" : "pushState"](null, "", to);
  address.value = here();
}

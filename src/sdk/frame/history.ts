import { listen, tell } from "./holder.ts";

const replaceState = history.replaceState.bind(history);
const here = () => location.pathname + location.search + location.hash;

function announceHash(oldURL: string): void {
  if (new URL(oldURL).hash !== location.hash)
    dispatchEvent(new HashChangeEvent("hashchange", { oldURL, newURL: location.href }));
}

/** Follows a link to a part of this page. */
export function goToHash(path: string): void {
  const oldURL = location.href;
  if (path !== here()) history.pushState(null, "", path);
  dispatchEvent(new PopStateEvent("popstate"));
  announceHash(oldURL);
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (target) target.scrollIntoView();
  else if (location.hash === "") scrollTo(0, 0);
}

/** The trusted page keeps the history, so that it is the address bar's and outlasts this frame. */
export function installHistory(path: string, initialState: unknown): void {
  replaceState(initialState, "", path);
  const move = (replace: boolean) => (state: unknown, _unused: string, url?: string | URL | null) => {
    replaceState(state, "", url);
    tell({ type: "moved", path: here(), state, replace });
  };
  const go = (delta = 0) => tell({ type: "go", delta });
  Object.assign(history, {
    pushState: move(false),
    replaceState: move(true),
    go,
    back: () => go(-1),
    forward: () => go(1),
  });

  addEventListener(
    "hashchange",
    (event) => event.isTrusted && tell({ type: "moved", path: here(), state: null, replace: true }),
  );
  listen((message) => {
    if (message.type !== "traversed") return;
    const oldURL = location.href;
    replaceState(message.state, "", message.path);
    dispatchEvent(new PopStateEvent("popstate", { state: message.state }));
    announceHash(oldURL);
  });
}

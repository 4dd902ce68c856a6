import { URL_PARTS } from "../../protocol/guest.ts";
import { HEADLESS_ORIGIN } from "../../protocol/headless.ts";
import { fire } from "./events.ts";
import { noteEvent } from "./journal.ts";

const first = { url: new URL(HEADLESS_ORIGIN), state: null as unknown };
const entries = [first];
let at = 0;

const current = () => entries[at] ?? first;

export const currentPath = (): string => current().url.href.slice(HEADLESS_ORIGIN.length);

const mover = (replace: boolean) => (state: unknown, _unused: string, url?: string | null) => {
  const entry = { url: new URL(url ?? "", current().url), state };
  if (!replace) entries.length = ++at;
  entries[at] = entry;
};

function go(delta = 0): void {
  if (delta === 0) noteEvent("The page asked to be loaded again");
  if (delta === 0 || !entries[at + delta]) return;
  at += delta;
  fire(window, "popstate", { state: current().state });
}

/** Follows a link. Within the app it changes the route, and keeps the page's state where a browser would not. */
export function visit(href: string): void {
  const url = new URL(href, current().url);
  if (url.origin === HEADLESS_ORIGIN) {
    mover(false)(null, "", url.href);
    for (const type of ["popstate", "hashchange"]) fire(window, type);
  } else {
    noteEvent(`The page went to ${url.href}`);
  }
}

export const location = {
  assign: visit,
  replace: visit,
  reload: () => go(0),
  toString: () => current().url.href,
} as Location;

for (const part of URL_PARTS.filter((name) => name !== "username" && name !== "password")) {
  Object.defineProperty(location, part, {
    enumerable: true,
    get: () => current().url[part],
    set: (value) => visit(part === "href" ? value : Object.assign(new URL(current().url), { [part]: value }).href),
  });
}

export const navigationGlobals = {
  history: {
    pushState: mover(false),
    replaceState: mover(true),
    go,
    back: () => go(-1),
    forward: () => go(1),
    get state() {
      return current().state;
    },
    get length() {
      return entries.length;
    },
  },
};

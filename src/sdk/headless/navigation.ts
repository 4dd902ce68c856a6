import { URL_PARTS } from "../../protocol/guest.ts";
import { HEADLESS_ORIGIN } from "../../protocol/headless.ts";
import { fire } from "./events.ts";
import { noteEvent } from "./journal.ts";

/** The tab's history. Entries with the same `load` share one page, and its state. */
export interface Trail {
  entries: { href: string; state: unknown; load: number }[];
  at: number;
}

/** A request whose answer may take this page's place. */
export interface Trip {
  url: URL;
  /** Makes it a POST. */
  body?: BodyInit;
  /** The name under which to save the answer. */
  download?: string;
  replace?: boolean;
  /** The entry of the history to which it returns. */
  to?: number;
}

let trail: Trail = { entries: [], at: 0 };
let url = new URL(HEADLESS_ORIGIN);
let trip: Trip | undefined;

const current = () => trail.entries[trail.at];
const withoutHash = ({ href }: URL) => href.replace(/#.*/, "");

export const currentPath = (): string => url.href.slice(HEADLESS_ORIGIN.length);

export function resume(given: Trail): void {
  trail = given;
  url = new URL(current()?.href ?? HEADLESS_ORIGIN);
}

function withEntry(entry: Trail["entries"][number], replace: boolean): Trail {
  const { entries, at } = trail;
  return replace
    ? { entries: entries.with(at, entry), at }
    : { entries: [...entries.slice(0, at + 1), entry], at: at + 1 };
}

/** The history once a trip has ended in a new page at `href`. */
export function trailAfter({ to, replace }: Trip, href: string): Trail {
  if (to !== undefined) return { ...trail, at: to };
  const load = Math.max(...trail.entries.map((entry) => entry.load)) + 1;
  return withEntry({ href, state: null, load }, replace || href === url.href);
}

const mover = (replace: boolean) => (state: unknown, _unused: string, to?: string | URL | null) =>
  resume(withEntry({ href: new URL(to ?? url, url).href, state: state ?? null, load: current()?.load ?? 0 }, replace));

function announce(from: URL): void {
  fire(window, "popstate", { state: current()?.state });
  const change = { oldURL: from.href, newURL: url.href };
  if (from.hash !== url.hash) setTimeout(() => fire(window, "hashchange", change));
}

function go(delta = 0): void {
  const [from, at] = [url, trail.at + delta];
  const entry = trail.entries[at];
  if (!entry) return;
  if (delta === 0) noteEvent("The page asked to be loaded again");
  if (delta === 0 || entry.load !== current()?.load) {
    trip = { url: new URL(entry.href), to: at };
  } else {
    resume({ ...trail, at });
    announce(from);
  }
}

/** Moves within this page, which keeps its state. */
export function changeRoute(to: URL, replace = false): void {
  const from = url;
  mover(replace || to.href === url.href)(null, "", to);
  announce(from);
}

/** Follows a link. The page goes on until the answer has come. */
export function visit(href: string | URL, details: Omit<Trip, "url"> = {}): void {
  const to = new URL(href, url);
  const isPlain = details.body === undefined && details.download === undefined;
  if (to.protocol === "javascript:") return;
  if (to.origin !== HEADLESS_ORIGIN) noteEvent(`The page went to ${to.href}`);
  else if (isPlain && to.href.includes("#") && withoutHash(to) === withoutHash(url)) changeRoute(to, details.replace);
  else trip = { ...details, url: to };
}

export function takeTrip(): Trip | undefined {
  const taken = trip;
  trip = undefined;
  return taken;
}

export const location = {
  assign: (href: string) => visit(href),
  replace: (href: string) => visit(href, { replace: true }),
  reload: () => go(0),
  toString: () => url.href,
} as Location;

for (const part of URL_PARTS.filter((name) => name !== "username" && name !== "password")) {
  Object.defineProperty(location, part, {
    enumerable: true,
    get: () => url[part],
    set: (value) => visit(part === "href" ? value : Object.assign(new URL(url), { [part]: value }).href),
  });
}

const goLater = (delta?: number) => void setTimeout(() => go(delta));

export const navigationGlobals = {
  history: {
    pushState: mover(false),
    replaceState: mover(true),
    go: goLater,
    back: () => goLater(-1),
    forward: () => goLater(1),
    get state() {
      return current()?.state;
    },
    get length() {
      return trail.entries.length;
    },
  },
};

// What an app finds around it on the server: a first visit's browser that stores nothing, shows nothing and never wakes.
import { createStorage, Items } from "../web/storage.ts";

const nothing = () => {};
const none = () => null;
const empty = () => [];

const EVENTS = { addEventListener: nothing, removeEventListener: nothing, dispatchEvent: () => true };
const SEARCHES = { querySelector: none, querySelectorAll: empty, getElementsByTagName: empty };

/** It takes whatever is done to it, and is in no page. */
const element = () => ({
  ...EVENTS,
  ...SEARCHES,
  style: { setProperty: nothing, removeProperty: nothing, getPropertyValue: () => "" },
  classList: { add: nothing, remove: nothing, toggle: () => false, contains: () => false },
  className: "",
  dataset: {},
  innerHTML: "",
  // A Markdown parser decodes entities this way, and takes the same text to mean that it knows none.
  get textContent() {
    return this.innerHTML;
  },
  set textContent(text) {
    this.innerHTML = text;
  },
  getAttribute: none,
  hasAttribute: () => false,
  setAttribute: nothing,
  removeAttribute: nothing,
  toggleAttribute: () => false,
  append: nothing,
  appendChild: (child: unknown) => child,
  remove: nothing,
});

/** Packages get this and no `window`, by which they tell a server from a browser. */
export function installDocument(): void {
  const document = {
    ...EVENTS,
    ...SEARCHES,
    documentElement: element(),
    head: element(),
    body: element(),
    createElement: element,
    createTextNode: element,
    getElementById: none,
    activeElement: null,
    cookie: "",
    referrer: "",
    title: "",
    hidden: false,
    visibilityState: "visible",
  };
  const never = () => new Promise(nothing);
  const timers = { setTimeout: () => 0, setInterval: () => 0, clearTimeout: nothing, clearInterval: nothing };
  Object.assign(globalThis, timers, { document, fetch: never });
  for (const method of Object.keys(console)) Reflect.set(console, method, nothing);
}

const SCREEN = { width: 1280, height: 800 };
const PIXELS_PER_EM = 16;

function matchMedia(media: string) {
  const holds = ([, bound, size, unit]: string[]) => {
    const pixels = Number(size) * (unit === "px" ? 1 : PIXELS_PER_EM);
    return bound === "min" ? SCREEN.width >= pixels : SCREEN.width <= pixels;
  };
  const widths = [...media.matchAll(/(min|max)-width:\s*([\d.]+)(px|r?em)/g)];
  const matches = widths.length > 0 ? widths.every(holds) : /light|no-preference|hover:\s*hover|fine/.test(media);
  return { ...EVENTS, media, matches, addListener: nothing, removeListener: nothing };
}

class Listener {
  addEventListener = nothing;
  removeEventListener = nothing;
  observe = nothing;
  unobserve = nothing;
  disconnect = nothing;
  postMessage = nothing;
  close = nothing;
}

const LISTENERS = ["BroadcastChannel", "IntersectionObserver", "MutationObserver", "ResizeObserver", "Audio", "Image"];

/** Nothing that one page has stored reaches the next. */
export function clearStorage(): void {
  const storage = () => createStorage(new Items(), nothing);
  Object.assign(globalThis, { localStorage: storage(), sessionStorage: storage() });
  Object.assign(document, { cookie: "", title: "" });
}

export function installWindow(currentUrl: () => URL): void {
  Object.assign(globalThis, EVENTS, Object.fromEntries(LISTENERS.map((name) => [name, Listener])), {
    window: globalThis,
    self: globalThis,
    top: globalThis,
    parent: globalThis,
    innerWidth: SCREEN.width,
    innerHeight: SCREEN.height,
    screen: SCREEN,
    devicePixelRatio: 1,
    scrollX: 0,
    scrollY: 0,
    scrollTo: nothing,
    isSecureContext: true,
    navigator: { userAgent: "", language: "en-US", languages: ["en-US"], platform: "", onLine: true },
    history: { length: 1, state: null, pushState: nothing, replaceState: nothing },
    matchMedia,
    getComputedStyle: () => element().style,
    requestAnimationFrame: () => 0,
    cancelAnimationFrame: nothing,
  });
  const location = () => Object.assign(currentUrl(), { assign: nothing, replace: nothing, reload: nothing });
  for (const owner of [globalThis, document]) Object.defineProperty(owner, "location", { get: location, set: nothing });
}

// Takes over the page that the server has rendered.
import type { Options } from "preact";
import { BY_DEFAULT, DEFAULT_LANG, FROM_APP, HANDOVER_ID, type Handover } from "../../protocol/pages.ts";
import type { EarlyInput } from "./early-input.ts";
import { describe, followFileFields, redo, rendered } from "./replay.ts";

/** These hold state that no attribute shows. */
const STATEFUL = "input,textarea,select,script,template";
/** These would load again. */
const LOADING = "img,iframe,video,audio,source";

/** An element of the app's may have the same id. */
const handoverElement = () => document.querySelector(`script[type="application/json"]#${HANDOVER_ID}`);

export function readHandover(): Handover {
  const text = handoverElement()?.textContent;
  return text ? JSON.parse(text) : { results: [], maySuspend: true };
}

const isTyped = (element: unknown): element is HTMLInputElement | HTMLTextAreaElement =>
  element instanceof HTMLTextAreaElement ||
  (element instanceof HTMLInputElement && /^(?:text|search|email|url|tel|password|number)$/.test(element.type));

/**
 * Preact's `hydrate` keeps the server's attributes, also where the browser's render differs, as for a stored theme. So
 * the elements are emptied and rendered over, with no paint between. They keep their focus, scroll and animations.
 */
function strip(root: Element): void {
  for (const element of root.querySelectorAll("*")) {
    const isInUse = element === document.activeElement && isTyped(element);
    if (element.matches(STATEFUL) && !isInUse) {
      if (element.matches("script")) element.remove();
      else element.replaceWith(document.createElement(element.localName));
      continue;
    }
    if (isInUse) element.value = "";
    for (const name of element.getAttributeNames())
      if (name !== "src" || !element.matches(LOADING)) element.removeAttribute(name);
  }
}

/** Gives a function that puts the focus and the caret back. */
function holdFocus(root: Element): () => void {
  const focused = document.activeElement;
  if (!focused || !root.contains(focused)) return () => {};
  const find = describe(root, focused);
  const [value, start, end] = isTyped(focused) ? [focused.value, focused.selectionStart, focused.selectionEnd] : [];
  return () => {
    const now = find();
    const isFree = document.activeElement === document.body || document.activeElement === focused;
    if (now instanceof HTMLElement && isFree) now.focus({ preventScroll: true });
    if (isTyped(now) && now.value === value && typeof start === "number") now.setSelectionRange(start, end ?? start);
  };
}

/** Gives a function that says which of the title and the language have been set since, also to what they were. */
function watchHead(): () => Set<"title" | "lang"> {
  const set = new Set<"title" | "lang">();
  const observer = new MutationObserver((records) => {
    for (const { type } of records) set.add(type === "attributes" ? "lang" : "title");
  });
  observer.observe(document.documentElement, { attributeFilter: ["lang"] });
  const title = document.querySelector("title");
  if (title) observer.observe(title, { childList: true, characterData: true, subtree: true });
  return () => {
    observer.disconnect();
    return set;
  };
}

/** The app's own `<Head>`s write theirs again. The defaults are this route's alone. */
function releaseHead(name: string, setByModules: Set<"title" | "lang">): void {
  const remove = (mark: string) => {
    for (const tag of document.head.querySelectorAll(`[${mark}]`)) tag.remove();
  };
  remove(FROM_APP);
  if (!setByModules.has("lang")) document.documentElement.lang = DEFAULT_LANG;
  if (!setByModules.has("title")) document.title = name;
  const route = () => location.pathname + location.search;
  const first = route();
  const onMove = () => route() !== first && remove(BY_DEFAULT);
  for (const type of ["lakebed:locationchange", "popstate"]) addEventListener(type, onMove);
  Reflect.get(window, "navigation")?.addEventListener("currententrychange", onMove);
}

/** Call it before the app's modules load. Its result takes the function that renders the app into `root`. */
export function prepareHydration(root: Element, name: string, { maySuspend }: Handover, input: EarlyInput) {
  const setInHead = watchHead();
  // An app's raw HTML may have closed the root early.
  while (root.nextSibling && handoverElement()?.parentNode === root.parentNode) root.nextSibling.remove();
  return async (show: () => void, options: Options): Promise<void> => {
    await input.calm();
    input.stop();
    releaseHead(name, setInHead());
    const touched = [...new Set(input.deeds.map(({ target }) => target))];
    const finders = touched.map((target) => describe(root, target));
    const restoreFocus = holdFocus(root);
    const passOnFiles = followFileFields(root);
    const { activeElement: focused } = document;
    const shownAt = document.getAnimations()[0]?.startTime ?? 0;
    if (maySuspend) root.replaceChildren();
    else strip(root);
    // Effects run at once only for a visitor who is ahead of the page.
    const { requestAnimationFrame } = options;
    if (finders.length > 0) options.requestAnimationFrame = queueMicrotask.bind(window);
    show();
    for (const element of root.querySelectorAll(`:is(${LOADING})[src=""]`)) element.removeAttribute("src");
    if (isTyped(focused) && focused.value === "") focused.value = focused.defaultValue;
    if (maySuspend) for (const animation of root.getAnimations({ subtree: true })) animation.startTime = shownAt;
    const atOnce = finders.map((find) => find());
    await rendered();
    // An effect may have rendered a part again.
    const targets = finders.map((find, index) => (atOnce[index]?.isConnected ? atOnce[index] : find()));
    passOnFiles();
    restoreFocus();
    const typedIn = new Set<Element>();
    for (const deed of input.deeds) {
      const target = targets[touched.indexOf(deed.target)];
      if (target) await redo(deed, target, typedIn);
    }
    if (finders.length > 0) restoreFocus();
    options.requestAnimationFrame = requestAnimationFrame;
  };
}

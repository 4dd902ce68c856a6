// Select mode, in a Preview: says which line of the source made the element that is clicked.
import type { Options, VNode } from "preact";
import { listen, tell } from "./holder.ts";
import { withModuleNames } from "./stacks.ts";

const OUTLINE = "position:fixed;z-index:2147483647;pointer-events:none;outline:2px solid #12907c;background:#12907c22";
/** A disabled control swallows clicks, so in select mode they pass through it. */
const DISABLED = ":is(button, input, select, textarea):disabled";
const PASS_THROUGH = `${DISABLED}, ${DISABLED} * { pointer-events: none !important }`;
const SWALLOWED = ["pointerdown", "pointerup", "mousedown", "mouseup", "touchstart", "submit"];

/** Preact keeps these two names in every build: a node's parent, and its element. */
type Rendered = VNode & { __?: Rendered; __e?: Node };

/** Compiled modules keep their source's lines, so the stack at a node's making names its line. Clones share `props`. */
const madeAt = new WeakMap<object, Error>();
const nodeOf = new WeakMap<Node, Rendered>();

const KIT_ELEMENTS = "client/ui/props.ts";

/** An element that the SDK or the kit made, as for `<Link>`, counts as made where the app used that component. */
function placeOf(element: Element): { path: string; line: number } | undefined {
  for (let dom: Element | null = element; dom; dom = dom.parentElement) {
    for (let node = nodeOf.get(dom); node; node = node.__) {
      const stack = withModuleNames(madeAt.get(node.props)?.stack ?? "");
      const [, path, line] = /capsule\/(\S+?\.\w+):(\d+):\d+/.exec(stack) ?? [];
      if (path && !path.endsWith(KIT_ELEMENTS)) return { path: decodeURI(path), line: Number(line) };
    }
  }
  return undefined;
}

/** The event's target, or the disabled control in it that the pointer is over. */
function elementAt(event: Event): Element | undefined {
  const { target } = event;
  if (!(target instanceof Element)) return undefined;
  if (!(event instanceof MouseEvent)) return target;
  const isUnderPointer = (control: Element) => {
    const { left, right, top, bottom } = control.getBoundingClientRect();
    const isInside = event.x >= left && event.x < right && event.y >= top && event.y < bottom;
    return isInside && getComputedStyle(control).visibility === "visible";
  };
  return [...target.querySelectorAll(`${DISABLED}, [aria-disabled="true"]`)].findLast(isUnderPointer) ?? target;
}

function startPicking(): () => void {
  const stop = new AbortController();
  const on = (type: string, listener: (event: Event) => void) =>
    addEventListener(type, listener, { capture: true, signal: stop.signal });
  const outline = document.createElement("div");
  outline.append(Object.assign(document.createElement("style"), { textContent: PASS_THROUGH }));
  document.documentElement.append(outline);

  function show(event: Event): void {
    const target = elementAt(event);
    if (!target) return;
    const { top, left, width, height } = target.getBoundingClientRect();
    outline.style.cssText = `${OUTLINE};top:${top}px;left:${left}px;width:${width}px;height:${height}px`;
  }

  function pick(event: Event): void {
    event.preventDefault();
    event.stopImmediatePropagation();
    const target = elementAt(event);
    const place = target && placeOf(target);
    if (!place) return;
    const text = (target.textContent ?? "").trim().replace(/\s+/g, " ").slice(0, 60);
    tell({ type: "picked", element: { ...place, tag: target.localName, text } });
  }

  for (const type of SWALLOWED) on(type, (event) => event.stopImmediatePropagation());
  on("pointerover", show);
  on("pointermove", show);
  on("focusin", show);
  on("click", pick);
  on("keydown", (event) => {
    const { key } = event as KeyboardEvent;
    if (key === "Enter") pick(event);
    if (key === "Escape") tell({ type: "picked", element: null });
  });
  return () => {
    stop.abort();
    outline.remove();
  };
}

export function installPicking(options: Options): void {
  const { vnode, diffed } = options;
  options.vnode = (node) => {
    vnode?.(node);
    if (node.type !== null) madeAt.set(node.props, new Error());
  };
  options.diffed = (node: Rendered) => {
    if (typeof node.type === "string" && node.__e) nodeOf.set(node.__e, node);
    diffed?.(node);
  };

  let stopPicking: (() => void) | undefined;
  listen((message) => {
    if (message.type !== "pick") return;
    stopPicking?.();
    stopPicking = message.on ? startPicking() : undefined;
  });
}

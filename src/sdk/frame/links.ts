import type { Addresses } from "./addresses.ts";
import { watchAttribute } from "./attributes.ts";
import { isOpaque, tell } from "./holder.ts";
import type { Navigation } from "./navigation.ts";

export const SAME_WINDOW = ["", "_self", "_top", "_parent"];

function follow(addresses: Addresses, navigation: Navigation, event: MouseEvent): void {
  const link = event.composedPath().find((target) => target instanceof HTMLAnchorElement);
  if (!link?.href || event.defaultPrevented || event.button > 1) return;
  const newTab =
    !SAME_WINDOW.includes(link.target) || event.ctrlKey || event.metaKey || event.shiftKey || event.button === 1;
  const path = addresses.pathOf(link.href);
  // The browser does the rest well: new tabs, downloads of blobs, and mailto:.
  if (path === undefined && (newTab || !/^https?:$/.test(link.protocol))) return;
  if (path !== undefined && (newTab || addresses.isServed(path)))
    tell({ type: "open", path, newTab, download: link.getAttribute("download") });
  else navigation.visit(link.href);
  event.preventDefault();
}

/** The browser's own menus read a link's attribute, so that must hold the whole address. The app reads back its own. */
function installHrefs(addresses: Addresses): void {
  const written = new WeakMap<Element, { given: string; whole: string }>();
  watchAttribute("href", (link, given) => {
    const path = link instanceof HTMLAnchorElement && /^\s*\/(?!\/)/.test(given) && addresses.pathOf(given);
    if (!path) return;
    written.set(link, { given, whole: addresses.urlOf(path) });
    link.setAttribute("href", addresses.urlOf(path));
  });

  const { prototype } = HTMLAnchorElement;
  const { getAttribute } = Element.prototype;
  prototype.getAttribute = function (this: Element, name) {
    const [value, last] = [getAttribute.call(this, name), written.get(this)];
    return name === "href" && last?.whole === value ? last.given : value;
  };
  for (const part of ["href", "origin", "host", "pathname"] as const) {
    const real = Object.getOwnPropertyDescriptor(prototype, part);
    function get(this: Element): string {
      const href = getAttribute.call(this, "href");
      return (href === null ? undefined : addresses.resolve(href)?.[part]) ?? real?.get?.call(this);
    }
    Object.defineProperty(prototype, part, { ...real, get });
  }
}

export function installLinks(addresses: Addresses, navigation: Navigation): void {
  const onClick = (event: MouseEvent) => follow(addresses, navigation, event);
  addEventListener("click", onClick);
  addEventListener("auxclick", onClick);
  if (isOpaque) installHrefs(addresses);

  // A link that is clicked from code is often not in the page, and then its click never reaches the window.
  const { click } = HTMLElement.prototype;
  HTMLAnchorElement.prototype.click = function () {
    if (!this.isConnected) this.addEventListener("click", onClick, { once: true });
    click.call(this);
  };

  const open = window.open.bind(window);
  window.open = (url, target, features) => {
    if (url && target && SAME_WINDOW.includes(target)) {
      navigation.visit(url);
      return window;
    }
    const path = url ? addresses.pathOf(url) : undefined;
    return open(path === undefined ? url : addresses.holderBase + path.slice(1), target, features);
  };
}

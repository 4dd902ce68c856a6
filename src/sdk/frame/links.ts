import type { Addresses } from "./addresses.ts";
import { goToHash } from "./history.ts";
import { tell } from "./holder.ts";

const SAME_WINDOW = ["", "_self", "_top", "_parent"];
const withoutHash = (path: string) => path.replace(/#.*/, "");

function follow(addresses: Addresses, event: MouseEvent): void {
  const link = event.composedPath().find((target) => target instanceof HTMLAnchorElement);
  if (!link?.href || event.defaultPrevented || event.button > 1) return;
  const newTab =
    !SAME_WINDOW.includes(link.target) || event.ctrlKey || event.metaKey || event.shiftKey || event.button === 1;
  const path = addresses.pathOf(link.href);
  if (path === undefined) {
    // The browser does the rest well: new tabs, downloads of blobs, and mailto:.
    if (newTab || !/^https?:$/.test(link.protocol)) return;
    tell({ type: "leave", url: link.href });
  } else if (newTab || addresses.isServed(path)) {
    tell({ type: "open", path, newTab, download: link.getAttribute("download") });
  } else if (path.includes("#") && withoutHash(path) === location.pathname + location.search) {
    goToHash(path);
  } else {
    tell({ type: "load", path });
  }
  event.preventDefault();
}

/** A form that the app does not handle is sent to its endpoint. */
function submit(addresses: Addresses, { target: form, defaultPrevented }: SubmitEvent): void {
  if (defaultPrevented || !(form instanceof HTMLFormElement) || form.method !== "post") return;
  const path = addresses.pathOf(form.getAttribute("action") ?? "");
  if (path !== undefined && addresses.isServed(path)) form.setAttribute("action", addresses.signedUrlOf(path));
}

export function installLinks(addresses: Addresses): void {
  addEventListener("click", (event) => follow(addresses, event));
  addEventListener("auxclick", (event) => follow(addresses, event));
  addEventListener("submit", (event) => submit(addresses, event));

  // A link that is clicked from code is often not in the page, and then its click never reaches the window.
  const { click } = HTMLElement.prototype;
  HTMLAnchorElement.prototype.click = function () {
    if (!this.isConnected) this.addEventListener("click", (event) => follow(addresses, event), { once: true });
    click.call(this);
  };

  const open = window.open.bind(window);
  window.open = (url, target, features) => {
    const path = url ? addresses.pathOf(url) : undefined;
    return open(path === undefined ? url : addresses.urlOf(path), target, features);
  };
}

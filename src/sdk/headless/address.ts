// What follows from where the app is: the names for its address, its cookies, and what a frame lacks.
import type { AddressKind } from "../../protocol/addresses.ts";
import { FRAME_LACKS } from "../../protocol/frame-lacks.ts";
import { URL_PARTS } from "../../protocol/guest.ts";
import { HEADLESS_ORIGIN } from "../../protocol/headless.ts";
import { host } from "../guest/host.ts";
import { extend } from "./document.ts";
import { location, visit } from "./navigation.ts";

declare let Notification: unknown;

/** As in a real frame, the bare name works even where `window` lacks it. Using it counts as unchecked. */
function keepBareNotification(): void {
  const { get = Object } = Object.getOwnPropertyDescriptor(globalThis, "Notification") ?? {};
  Notification = new Proxy(Object.bind(null), { get: (_, name) => get()[name], construct: () => get() });
}

function installAnchors(): void {
  function urlOf(anchor: Element): URL | null {
    const href = anchor.getAttribute("href");
    return href === null ? null : URL.parse(href, location.href);
  }
  for (const part of URL_PARTS) {
    Object.defineProperty(HTMLAnchorElement.prototype, part, {
      configurable: true,
      get(this: Element) {
        return urlOf(this)?.[part] ?? ((part === "href" && this.getAttribute("href")) || "");
      },
      set(this: Element, value: unknown) {
        if (part === "href") return this.setAttribute("href", String(value));
        const url = urlOf(this);
        if (url) this.setAttribute("href", Object.assign(url, { [part]: value }).href);
      },
    });
  }
  // A link's string is its address, but linkedom writes markup by making each node a string.
  const { toString: markupOf } = Element.prototype;
  let isWriting = false;
  for (const name of ["innerHTML", "outerHTML"]) {
    const member = Object.getOwnPropertyDescriptor(Element.prototype, name);
    function get(this: Element): string {
      const was = isWriting;
      isWriting = true;
      try {
        return member?.get?.call(this);
      } finally {
        isWriting = was;
      }
    }
    Object.defineProperty(Element.prototype, name, { ...member, get });
  }
  extend(HTMLAnchorElement.prototype, {
    toString() {
      return isWriting ? markupOf.call(this) : this.href;
    },
  });
}

/** Call it once `navigator` and the features that only a browser has are there. */
export function installAddress(address: AddressKind): void {
  const hasCookies = address === "origin";
  for (const owner of [globalThis, document])
    Object.defineProperty(owner, "location", { get: () => location, set: (href) => visit(String(href)) });
  for (const name of ["URL", "documentURI", "baseURI"])
    Object.defineProperty(document, name, { get: () => location.href });
  Object.assign(globalThis, { origin: HEADLESS_ORIGIN });
  Object.assign(navigator, { cookieEnabled: hasCookies });
  extend(document, {
    get cookie(): string {
      return hasCookies ? host.askHost("readCookies", location.pathname) : "";
    },
    set cookie(text: string) {
      if (hasCookies) host.askHost("storeCookie", { text: String(text), path: location.pathname });
    },
  });
  installAnchors();
  keepBareNotification();
  if (address === "origin") return;
  for (const name of FRAME_LACKS.window) Reflect.deleteProperty(globalThis, name);
  for (const name of FRAME_LACKS.navigator) Reflect.deleteProperty(navigator, name);
}

import { AS_APP_SEES } from "../../protocol/frame.ts";
import { URL_PARTS } from "../../protocol/guest.ts";
import type { Addresses } from "./addresses.ts";
import { isOpaque } from "./holder.ts";
import type { Navigation } from "./navigation.ts";

function createLocation(addresses: Addresses, { visit, reload }: Navigation): Location {
  const here = () => new addresses.Url(addresses.href);
  const created = Object.assign(Object.create(Location.prototype), {
    assign: (url: string | URL) => visit(url),
    replace: (url: string | URL) => visit(url, true),
    reload,
    toString: () => addresses.href,
  });
  for (const part of URL_PARTS.filter((name) => name in location)) {
    function set(value: string): void {
      const url = here();
      if (part !== "href") Reflect.set(url, part, value);
      if (part !== "hash") visit(part === "href" ? value : url);
      // An empty fragment is still a fragment, and setting the one that is there does nothing.
      else if (url.hash !== here().hash) visit(url.hash || "#");
    }
    Object.defineProperty(created, part, { enumerable: true, get: () => here()[part], set });
  }
  return created;
}

/**
 * Gives the app a `location` that names the app, and that takes the whole tab along when it leaves. The host has
 * rewritten the app's code to ask for it, since the real one cannot be replaced.
 */
export function installLocation(addresses: Addresses, navigation: Navigation): Location {
  const virtual = createLocation(addresses, navigation);
  // In a page of its own, an app is its own `top` and `parent`.
  const owners = new Set<unknown>([window, document, parent, top]);
  const real = location;
  const asOwner = (owner: object) =>
    new Proxy(
      {},
      {
        get: (_, name) => (name === "location" ? virtual : Reflect.get(owner, name)),
        set: (_, __, url) => Reflect.set(virtual, "href", String(url)),
      },
    );
  Reflect.set(window, AS_APP_SEES, (value: object, assign?: (value: unknown) => void) => {
    if (value === real) return virtual;
    if (assign) return Object.defineProperty({}, "href", { set: assign });
    return owners.has(value) ? asOwner(value) : value;
  });
  if (!isOpaque) return virtual;

  Object.assign(window, { URL: addresses.Url, origin: virtual.origin });
  for (const name of ["URL", "documentURI"]) Object.defineProperty(document, name, { get: () => addresses.href });
  return virtual;
}

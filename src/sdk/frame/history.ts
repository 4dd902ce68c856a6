import type { Addresses } from "./addresses.ts";
import { isOpaque, listen, ORIGIN, tell } from "./holder.ts";

const replaceState = history.replaceState.bind(history);

const hashOf = (url: string) => /#.+/.exec(url)?.[0] ?? "";

/** The app's side of its history. The trusted page keeps it, so that it is the address bar's and outlasts this frame. */
export class FrameHistory {
  readonly #addresses: Addresses;
  /** Has the browser resolve relative URLs against the app's route. */
  readonly #base = document.createElement("base");

  constructor(addresses: Addresses, initialState: unknown, reload: () => void) {
    this.#addresses = addresses;
    if (isOpaque) document.head.prepend(this.#base);
    this.#show(addresses.path, initialState);

    const mover = (replace: boolean) => (state: unknown, _unused: string, url?: string | URL | null) => {
      const path = url === undefined || url === null ? addresses.path : addresses.pathOf(url);
      if (path === undefined) throw new DOMException(`${url} is not an address of this app`, "SecurityError");
      this.#move(path, state, replace);
    };
    const go = (delta = 0) => (delta === 0 ? reload() : tell({ type: "go", delta }));
    Object.assign(history, {
      pushState: mover(false),
      replaceState: mover(true),
      go,
      back: () => go(-1),
      forward: () => go(1),
    });

    // The real fragment was changed, by code that the bridge does not see.
    addEventListener("hashchange", ({ isTrusted }) => {
      if (isTrusted) this.#move(addresses.path.replace(/#.*/, "") + location.hash, null, true);
    });
    listen((message) => {
      if (message.type === "traversed") this.#announcing(() => this.#show(message.path, message.state));
    });
  }

  /** Follows a link to a part of this page. */
  goToHash(path: string, replace: boolean): void {
    this.#announcing(() => path === this.#addresses.path || this.#move(path, null, replace));
    const id = hashOf(path).slice(1);
    const target = [...document.querySelectorAll("[id]")].find((element) =>
      [element.id, encodeURI(element.id)].includes(id),
    );
    if (target) target.scrollIntoView();
    else if (id === "" || id === "top") scrollTo(0, 0);
  }

  #move(path: string, state: unknown, replace: boolean): void {
    this.#show(path, state);
    tell({ type: "moved", path, state, replace });
  }

  #show(path: string, state: unknown): void {
    try {
      replaceState(state, "", ORIGIN + path);
    } catch {
      // WebKit lets an opaque origin change only its query and fragment. The app reads its route from `Addresses`.
      replaceState(state, "");
    }
    this.#addresses.path = path;
    this.#base.href = this.#addresses.href;
  }

  #announcing(change: () => unknown): void {
    const oldURL = this.#addresses.href;
    change();
    const newURL = this.#addresses.href;
    dispatchEvent(new PopStateEvent("popstate", { state: history.state }));
    if (hashOf(oldURL) !== hashOf(newURL))
      setTimeout(() => dispatchEvent(new HashChangeEvent("hashchange", { oldURL, newURL })));
  }
}

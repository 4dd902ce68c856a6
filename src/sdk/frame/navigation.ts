import type { Unsaved } from "../browser/unsaved.ts";
import type { Addresses } from "./addresses.ts";
import { FrameHistory } from "./history.ts";
import { tell } from "./holder.ts";

const withoutHash = (path: string) => path.replace(/#.*/, "");

/** Takes the app wherever a page of its own would have gone. */
export class Navigation {
  readonly #addresses: Addresses;
  readonly #unsaved: Unsaved;
  readonly #history: FrameHistory;

  constructor(addresses: Addresses, initialState: unknown, unsaved: Unsaved) {
    this.#addresses = addresses;
    this.#unsaved = unsaved;
    this.#history = new FrameHistory(addresses, initialState, this.reload);
  }

  readonly reload = (): void => {
    if (this.#unsaved.mayLeave()) tell({ type: "go", delta: 0 });
  };

  readonly visit = (given: string | URL, replace = false): void => {
    const addresses = this.#addresses;
    const url = addresses.resolve(given);
    if (!url) throw new DOMException(`${given} is not a valid URL`, "SyntaxError");
    const path = addresses.pathOf(url);
    if (path === undefined) {
      // The browser does the rest well, such as the download of a blob.
      if (/^(?:https?|mailto|tel|sms):$/.test(url.protocol)) tell({ type: "leave", url: url.href, replace });
      else location.assign(url);
    } else if (addresses.isServed(path)) {
      tell({ type: "open", path, newTab: false, download: null });
    } else if (path.includes("#") && withoutHash(path) === withoutHash(addresses.path)) {
      this.#history.goToHash(path, replace);
    } else if (this.#unsaved.mayLeave()) {
      tell({ type: "load", path, replace });
    }
  };
}

// The link of an invitation or a reset. It opens a dialog of its own, since the app's form may be at another route.
import { render, type VNode } from "preact";
import { platform } from "../client/platform.ts";

/** The code that a link has brought, and what ends its dialog. */
export interface Link {
  code: string;
  close(): void;
}

export function followLinks(formFor: (link: Link) => VNode): void {
  // Neither a page on the server nor a test's own world has a visitor's address.
  if (!("__LAKEBED_PLATFORM__" in globalThis) || platform().rendering) return;
  let close: (() => void) | undefined;

  function look(): void {
    const address = platform().location ?? location;
    const code = /^#sign-in-code=([\w-]+)$/.exec(address.hash)?.[1];
    if (!code || close) return;
    const dialog = Object.assign(document.createElement("dialog"), { className: "si-dialog" });
    dialog.setAttribute("aria-label", "Choose a password");
    close = () => {
      close = undefined;
      render(null, dialog);
      dialog.remove();
      // Until now a reload had to find the code again.
      history.replaceState(history.state, "", address.pathname + address.search);
    };
    dialog.addEventListener("close", close);
    document.body.append(dialog);
    dialog.showModal();
    render(formFor({ code, close: () => dialog.close() }), dialog);
  }
  addEventListener("hashchange", look);
  look();
}

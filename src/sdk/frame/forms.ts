import type { Addresses } from "./addresses.ts";
import { tell } from "./holder.ts";
import { SAME_WINDOW } from "./links.ts";
import type { Navigation } from "./navigation.ts";

/** Sends a form that the app does not handle where a page of its own would. `staysInFrame` is for the builder's Preview. */
export function installForms(
  addresses: Addresses,
  navigation: Navigation,
  { staysInFrame, holderPosts }: { staysInFrame: boolean; holderPosts: boolean },
): void {
  /** False when the browser is to send it. */
  function send(form: HTMLFormElement, submitter: HTMLElement | null): boolean {
    const read = (name: string) => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? "";
    const [method, url] = [read("method").toLowerCase(), addresses.resolve(read("action"))];
    if (method === "dialog" || !url?.protocol.startsWith("http")) return false;
    const newTab = !SAME_WINDOW.includes(read("target"));
    const path = addresses.pathOf(url);
    const fields = [...new FormData(form, submitter)];
    if (method !== "post") {
      const pairs = fields.map(([name, value]) => [name, typeof value === "string" ? value : value.name]);
      url.search = String(new URLSearchParams(pairs));
      if (newTab) open(url);
      else navigation.visit(url);
    } else if (newTab || !holderPosts || (staysInFrame && path !== undefined)) {
      const [owner, name] = submitter?.hasAttribute("formaction") ? [submitter, "formaction"] : [form, "action"];
      if (path !== undefined) owner.setAttribute(name, addresses.signedUrlOf(path));
      return false;
    } else {
      // The answer may lead to another site, which would refuse the frame.
      tell({ type: "post", to: path === undefined ? url.href : path, enctype: read("enctype"), fields });
    }
    return true;
  }

  addEventListener("submit", (event) => {
    const { target, submitter, defaultPrevented } = event;
    if (!defaultPrevented && target instanceof HTMLFormElement && send(target, submitter)) event.preventDefault();
  });
  const { submit } = HTMLFormElement.prototype;
  HTMLFormElement.prototype.submit = function () {
    if (!send(this, null)) submit.call(this);
  };
}

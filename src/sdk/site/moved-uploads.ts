const PRIVATE_UPLOAD = /^https?:\/\/[^?#]+\/(storage\/private\/[0-9a-f]{32})$/;

/**
 * An app's rows may hold the URLs that its private uploads had at an earlier address, where this page is nobody.
 * Pictures, links and `fetch` get them from here instead.
 */
export function followMovedUploads(base: string): void {
  const moved = (url: string) => (url.startsWith(base) ? url : url.replace(PRIVATE_UPLOAD, `${base}$1`));
  function mend(element: Element | null, attribute: string): boolean {
    const url = element?.getAttribute(attribute) ?? "";
    if (moved(url) !== url) element?.setAttribute(attribute, moved(url));
    return moved(url) !== url;
  }
  function onError(event: Event): void {
    const { target } = event;
    if (!(target instanceof Element) || !mend(target, "src")) return;
    event.stopImmediatePropagation();
    if (target.parentElement instanceof HTMLMediaElement) target.parentElement.load();
  }
  addEventListener("error", onError, true);
  for (const type of ["click", "auxclick", "contextmenu"])
    addEventListener(type, ({ target }) => target instanceof Element && mend(target.closest("a"), "href"), true);
  const send = fetch.bind(window);
  window.fetch = (input, init) => send(typeof input === "string" ? moved(input) : input, init);
}

import { TOKEN_HEADER } from "../../protocol/frame.ts";
import type { Addresses } from "./addresses.ts";

function installFetch(addresses: Addresses): void {
  const send = fetch.bind(window);
  window.fetch = async (input, init) => {
    const path = addresses.pathOf(input instanceof Request ? input.url : input);
    if (path === undefined) return send(input, init);
    const request = new Request(input, init);
    const { method, redirect, signal, cache, keepalive } = request;
    const headers = new Headers(request.headers);
    if (addresses.token && !headers.has(TOKEN_HEADER)) headers.set(TOKEN_HEADER, addresses.token);
    const body = method === "GET" || method === "HEAD" ? null : await request.arrayBuffer();
    return send(addresses.urlOf(path), {
      method,
      headers,
      body,
      redirect,
      signal,
      cache,
      keepalive,
      credentials: "omit",
    });
  };
}

/** Sends what the app asks of its own host to where the app really is, as the current user. */
export function installRequests(addresses: Addresses): void {
  installFetch(addresses);
  function rebased(url: string | URL): string {
    const path = addresses.pathOf(url);
    return path !== undefined && addresses.isServed(path) ? addresses.signedUrlOf(path) : String(url);
  }

  const { open } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.open = function (
    this: XMLHttpRequest,
    method: string,
    url: string | URL,
    ...rest: unknown[]
  ) {
    Reflect.apply(open, this, [method, rebased(url), ...rest]);
  };
  const sendBeacon = navigator.sendBeacon.bind(navigator);
  navigator.sendBeacon = (url, data) => sendBeacon(rebased(url), data);

  function rebaseSource(element: Element): void {
    const source = element.getAttribute("src");
    if (source && rebased(source) !== source) element.setAttribute("src", rebased(source));
  }
  new MutationObserver((records) => {
    for (const { type, target, addedNodes } of records) {
      for (const node of type === "attributes" ? [target] : addedNodes) {
        if (node instanceof Element) [node, ...node.querySelectorAll("[src]")].forEach(rebaseSource);
      }
    }
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["src"] });
}

import type { Addresses } from "./addresses.ts";
import { watchAttribute } from "./attributes.ts";
import { isOpaque } from "./holder.ts";

function installFetch(addresses: Addresses): void {
  const send = fetch.bind(window);
  window.fetch = async (input, init) => {
    const path = addresses.pathOf(input instanceof Request ? input.url : input);
    if (path === undefined) return send(input, init);
    const request = new Request(input, init);
    const { method, redirect, signal, cache, keepalive } = request;
    const headers = new Headers(request.headers);
    addresses.sign(headers);
    const body = method === "GET" || method === "HEAD" ? null : await request.arrayBuffer();
    return send(addresses.urlOf(path), {
      method,
      headers,
      body,
      redirect,
      signal,
      cache,
      keepalive,
      credentials: isOpaque ? "omit" : request.credentials,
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

  watchAttribute(
    "src",
    (element, source) => rebased(source) !== source && element.setAttribute("src", rebased(source)),
  );
}

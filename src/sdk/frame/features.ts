import { PARTITIONED } from "../../protocol/frame.ts";
import { FRAME_LACKS } from "../../protocol/frame-lacks.ts";

function remove(owner: object, names: readonly string[]): void {
  for (let holder: object | null = owner; holder; holder = Object.getPrototypeOf(holder))
    for (const name of names) Reflect.deleteProperty(holder, name);
}

/** A browser shows an opaque origin these features, and throws when they are used. An app's test for one must say no. */
export function hideLackedFeatures(): void {
  remove(window, FRAME_LACKS.window);
  remove(navigator, FRAME_LACKS.navigator);
  // As with cookies turned off. The real property throws.
  Object.defineProperty(document, "cookie", { get: () => "", set() {} });
  Object.defineProperty(navigator, "cookieEnabled", { value: false });
}

/** A Preview at its own host is a frame on another site, where a browser keeps only partitioned cookies. */
export function partitionCookies(): void {
  const real = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
  Object.defineProperty(document, "cookie", {
    get: () => real?.get?.call(document),
    set: (cookie) => real?.set?.call(document, `${cookie}; ${PARTITIONED}`),
  });
}

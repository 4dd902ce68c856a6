import { TOKEN_PARAMETER } from "../../protocol/frame.ts";
import { ORIGIN } from "./holder.ts";

/** An app takes itself to be at the root of its host. This says where its URLs really are. */
export class Addresses {
  readonly base: string;
  /** The current session's. */
  token: string | undefined;
  readonly #endpoints: string[];

  constructor(base: string, endpoints: string[], token: string | undefined) {
    this.base = base;
    this.token = token;
    this.#endpoints = endpoints.map((path) => new URL(path, ORIGIN).pathname);
  }

  /** The path within the app, with query and hash, or `undefined` for a URL of another site. */
  pathOf(given: string | URL): string | undefined {
    const href = URL.parse(given, location.href)?.href;
    const root = [this.base, `${ORIGIN}/`].find((prefix) => href?.startsWith(prefix));
    return root && href?.slice(root.length - 1);
  }

  urlOf(path: string): string {
    return this.base + path.slice(1);
  }

  /** Whether the server answers this path, where the page answers the rest. */
  isServed(path: string): boolean {
    const pathname = path.replace(/[?#].*/, "");
    return this.#endpoints.includes(pathname) || /^\/(?:storage\/|__lakebed\/|favicon\.(?:svg|ico)$)/.test(pathname);
  }

  /** For what cannot send a header, such as a picture or a form. */
  signedUrlOf(path: string): string {
    const url = new URL(this.urlOf(path));
    const isPublic = /^\/(?:storage\/public|__lakebed\/assets)\//.test(path);
    if (this.token && !isPublic) url.searchParams.set(TOKEN_PARAMETER, this.token);
    return url.href;
  }
}

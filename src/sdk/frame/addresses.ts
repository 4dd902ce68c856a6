import { PREVIEW_HEADER, PREVIEW_PARAMETER, TOKEN_HEADER, TOKEN_PARAMETER } from "../../protocol/frame.ts";
import { rootedUrlClass } from "../web/rooted-url.ts";
import { isOpaque, ORIGIN } from "./holder.ts";

const PlainUrl = URL;

/** An app takes itself to be at the root of its host. This says where its URLs really are. */
export class Addresses {
  /** The app's root. */
  readonly base: string;
  /** The trusted page's, at which a new tab opens the app. Only at a Preview's own host is it another. */
  readonly holderBase: string;
  /** The `URL` that the app is given. */
  readonly Url: typeof URL;
  /** The current session's. */
  token: string | undefined;
  /** The current route, with query and hash. */
  path: string;
  /** The URLs under which an address is the app's own. The origin is last, since the others may lie under it. */
  readonly #roots: string[];
  readonly #endpoints: string[];
  readonly #previewToken: string | undefined;

  constructor(holderBase: string, path: string, endpoints: string[], token: string | undefined) {
    this.holderBase = holderBase;
    this.base = isOpaque ? holderBase : `${ORIGIN}/`;
    this.Url = isOpaque ? rootedUrlClass(PlainUrl, () => holderBase) : PlainUrl;
    this.path = path;
    this.token = token;
    const previewLink = holderBase.replace(/(\/p\/[0-9a-f]{20}\/).+/, "$1open/");
    this.#roots = [holderBase, previewLink, `${ORIGIN}/`];
    this.#endpoints = endpoints.map((endpoint) => new PlainUrl(endpoint, ORIGIN).pathname);
    this.#previewToken = isOpaque ? undefined : holderBase.split("/").at(-2);
  }

  get href(): string {
    return this.urlOf(this.path);
  }

  /** A URL as the app means it. */
  resolve(given: string | URL): URL | null {
    return this.Url.parse(given, this.href);
  }

  /** The path within the app, with query and hash, or `undefined` for a URL of another site. */
  pathOf(given: string | URL): string | undefined {
    const href = this.resolve(given)?.href;
    const root = this.#roots.find((prefix) => href?.startsWith(prefix));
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

  /** Whether anyone may read it, and it never changes. */
  isPublic(path: string): boolean {
    return /^\/(?:storage\/public|__lakebed\/assets)\//.test(path);
  }

  /** Makes a request the current user's. */
  sign(headers: Headers): void {
    if (this.token && !headers.has(TOKEN_HEADER)) headers.set(TOKEN_HEADER, this.token);
    if (this.#previewToken) headers.set(PREVIEW_HEADER, this.#previewToken);
  }

  /** For code, which is the same for every user, so that a browser keeps one copy. */
  codeUrlOf(path: string): string {
    return this.urlOf(path) + (this.#previewToken ? `?${PREVIEW_PARAMETER}=${this.#previewToken}` : "");
  }

  /** For what cannot send a header, such as a picture or a form. */
  signedUrlOf(path: string): string {
    const url = new PlainUrl(this.urlOf(path));
    if (this.isPublic(path)) return url.href;
    if (this.token) url.searchParams.set(TOKEN_PARAMETER, this.token);
    if (this.#previewToken) url.searchParams.set(PREVIEW_PARAMETER, this.#previewToken);
    return url.href;
  }
}

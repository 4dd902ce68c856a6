import { lookup } from "mrmime";
import { TOKEN_HEADER } from "../protocol/frame.ts";
import { endpointPathsOf } from "./client-bundle.ts";
import { type AppContext, baseOf, kindOf } from "./context.ts";
import { appPage } from "./pages.ts";

/**
 * Whether a GET that no endpoint answers is for one of the app's routes. A link preview accepts anything, and so does
 * a `fetch` of a mistyped endpoint or a missing file, which must fail.
 */
export function asksForPage(c: AppContext): boolean {
  const { path } = c.req;
  const accept = c.req.header("accept") ?? "";
  if (path === "/" || path === "/index.html" || accept.includes("text/html")) return true;
  const isFromPage = (c.req.header("sec-fetch-dest") ?? "document") !== "document" || c.req.header(TOKEN_HEADER);
  const { build } = c.env.app;
  const isEndpoint = path.startsWith("/api/") || (build && endpointPathsOf(build).includes(path));
  const isFile = /\.\w+$/.test(path) && lookup(path) !== undefined;
  return /^(?:\*|text)\/\*/.test(accept) && !isFromPage && !isEndpoint && !isFile;
}

/** Only a page moves to the app's new name. A webhook would not follow, and a page that is open needs its old routes. */
export async function servePage(c: AppContext): Promise<Response> {
  const { addresses, isPreview } = c.env.app;
  const base = baseOf(c);
  if (isPreview || kindOf(c) === "origin") return appPage(c);
  const { slug } = await addresses.current();
  const { pathname, search } = new URL(c.req.url);
  return base.endsWith(`/a/${slug}/`) ? appPage(c) : c.redirect(`/a/${slug}${pathname}${search}`, 307);
}

/** An app may add `/a/<its name>` to `location.origin` itself, which already names the app. This gives the URL without. */
export async function withoutRepeatedPrefix(c: AppContext): Promise<string | undefined> {
  const { pathname, search } = new URL(c.req.url);
  const [, slug = "", rest = ""] = /^\/a\/([a-z0-9-]+)(?:$|\/(.*))/.exec(pathname) ?? [];
  const { addresses, isPreview } = c.env.app;
  return slug && !isPreview && (await addresses.slugs()).includes(slug) ? baseOf(c) + rest + search : undefined;
}

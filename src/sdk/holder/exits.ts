import { TOKEN_PARAMETER } from "../../protocol/frame.ts";
import { isEmbedded, urlOf } from "./config.ts";

function visit(href: string, newTab: boolean, download: string | null = null): void {
  // In the builder, the Preview's own frame must stay.
  const target = download === null && (newTab || isEmbedded) ? "_blank" : "_self";
  Object.assign(
    document.createElement("a"),
    { href, target, rel: "noopener" },
    download !== null && { download },
  ).click();
}

/** Opens a path of the app. A test user has no cookie, and so gives a `token`. */
export function openPath(path: string, options: { newTab: boolean; download: string | null; token?: string }): void {
  const url = new URL(urlOf(path));
  if (options.token) url.searchParams.set(TOKEN_PARAMETER, options.token);
  visit(url.href, options.newTab, options.download);
}

/** Goes to another site. Never to this one, where the request would count as the builder's own. */
export function leave(given: string): void {
  const url = URL.parse(given);
  if (url && /^(?:https?|mailto|tel|sms):$/.test(url.protocol) && url.origin !== location.origin)
    visit(url.href, false);
}

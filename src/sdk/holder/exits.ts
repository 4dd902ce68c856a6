import { CHECKOUT_PATH } from "../../protocol/checkouts.ts";
import { TOKEN_PARAMETER } from "../../protocol/frame.ts";
import { isEmbedded, urlOf } from "./config.ts";
import type { FromFrame } from "./messages.ts";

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
  // The pretend checkout may be framed, and leads back here. A new tab would be another test user.
  if (path.startsWith(CHECKOUT_PATH) && !options.newTab) location.assign(urlOf(path));
  else visit(url.href, options.newTab, options.download);
}

/** Never this site, where a request would count as the builder's own. */
function elsewhere(given: string, protocols: RegExp): string | undefined {
  const url = URL.parse(given);
  return url && protocols.test(url.protocol) && url.origin !== location.origin ? url.href : undefined;
}

/** Goes to another site. */
export function leave(given: string, replace = false): void {
  const url = elsewhere(given, /^(?:https?|mailto|tel|sms):$/);
  if (url && replace && !isEmbedded) location.replace(url);
  else if (url) visit(url, false);
}

function inputOf([name, value]: [string, string | File]): HTMLElement {
  const input = Object.assign(document.createElement("input"), { name, type: "hidden" });
  if (typeof value === "string") return Object.assign(input, { value });
  const chosen = new DataTransfer();
  if (value.name) chosen.items.add(value);
  return Object.assign(input, { type: "file", files: chosen.files });
}

/** Sends a form from this page, to an endpoint of the app as the user of `token`, or to another site. */
export function post({ to, enctype, fields }: Extract<FromFrame, { type: "post" }>, token: string | undefined): void {
  const isOwn = to.startsWith("/");
  const action = isOwn ? new URL(urlOf(to)) : URL.parse(elsewhere(to, /^https?:$/) ?? "");
  // The session's own routes are this page's alone.
  if (!action || (isOwn && decodeURI(action.href).includes("__lakebed/"))) return;
  if (isOwn && token) action.searchParams.set(TOKEN_PARAMETER, token);
  const form = document.createElement("form");
  const target = isEmbedded ? "_blank" : "_self";
  Object.assign(form, { method: "post", action: action.href, enctype, target, rel: "noopener", hidden: true });
  document.body.append(form);
  // A field's name can hide a member of the form.
  form.append(...fields.map(inputOf));
  HTMLFormElement.prototype.submit.call(form);
}

import type { Context } from "hono";
import { sameSecret } from "../lib/digest.ts";
import { splitCredential } from "../protocol/accounts.ts";
import { APP_BASE_HEADER, PREVIEW_TOKEN_HEADER, SHORTCUT_HEADER, VISITOR_HEADER } from "../protocol/objects.ts";
import { pickSettings, Settings } from "../protocol/settings.ts";
import type { Public } from "./env.ts";

interface Forwarding {
  /** The path under which the app is served, with no slash at its end. */
  prefix?: string;
  previewToken?: string;
  /** The query, where it is not the request's own. */
  search?: string;
  isShortcut?: boolean;
}

/** A proxy adds the address that it sees at the end of its header. All before that is the visitor's own word. */
function visitorAddress(c: Context<Public>): string {
  const header = Settings.shape.PROXY_ADDRESS_HEADER.safeParse(pickSettings(c.env).PROXY_ADDRESS_HEADER).data;
  if (header === "none") return "unknown";
  const added = header && c.req.header(header)?.split(",").at(-1)?.trim();
  // Some add the port, which is new with each connection.
  return added?.replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2") || c.req.header("cf-connecting-ip") || "unknown";
}

/** Hands a request to an app's host, with a path relative to the app. */
export async function forward(c: Context<Public>, hostName: string, options: Forwarding = {}): Promise<Response> {
  const url = new URL(c.req.url);
  const { prefix = "", previewToken = "", search = url.search } = options;
  if (url.pathname === prefix) return c.redirect(`${prefix}/${search}`, 308);
  const request = new Request(url.origin + url.pathname.slice(prefix.length) + search, c.req.raw);
  request.headers.set(APP_BASE_HEADER, `${url.origin}${prefix}/`);
  request.headers.set(PREVIEW_TOKEN_HEADER, previewToken);
  request.headers.set(VISITOR_HEADER, visitorAddress(c));
  if (options.isShortcut) request.headers.set(SHORTCUT_HEADER, "yes");
  else request.headers.delete(SHORTCUT_HEADER);
  // The header is the app's own, unless a script sends one of the builder's keys with every request.
  const bearer = c.req.header("authorization")?.replace(/^Bearer +/i, "");
  if (bearer && (splitCredential(bearer) || sameSecret(bearer, pickSettings(c.env).OWNER_KEY ?? "")))
    request.headers.delete("authorization");
  request.headers.delete("x-model-key");
  return c.env.APP_HOSTS.getByName(hostName).fetch(request, { redirect: "manual" });
}

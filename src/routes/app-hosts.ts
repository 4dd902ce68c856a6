import type { Context, MiddlewareHandler } from "hono";
import { getCookie } from "hono/cookie";
import { hereIs, noSuchApp } from "../host/responses.ts";
import { isOwnSite } from "../lib/sites.ts";
import { labelOf, PREVIEW_LABEL } from "../protocol/addresses.ts";
import { PARTITIONED, PREVIEW_HEADER, PREVIEW_PARAMETER } from "../protocol/frame.ts";
import { HERE_PATH } from "../protocol/moves.ts";
import { appHostName, slugNameOfHost, versionHostName } from "../protocol/objects.ts";
import { readAppsSettings } from "../protocol/settings.ts";
import { hasOwnerCookie, hasOwnerKey } from "./auth.ts";
import { isKnownAsBuilders, keepForBuilder, rememberAsBuilders } from "./builder-hosts.ts";
import type { Public } from "./env.ts";
import { forward } from "./forward.ts";
import { strayPage } from "./frame-pages.ts";
import { forwardToLive } from "./page-shortcuts.ts";

/** Lets what cannot carry the token, such as a service worker's script, load in browsers that keep such a cookie. */
const PREVIEW_COOKIE = "__Host-lakebed_preview";

async function servePreview(c: Context<Public>, projectId: string, accountId: string | undefined): Promise<Response> {
  const query = new URL(c.req.url).searchParams;
  const given = query.get(PREVIEW_PARAMETER);
  query.delete(PREVIEW_PARAMETER);
  const inCookie = isOwnSite(c.req.raw) ? getCookie(c, PREVIEW_COOKIE) : undefined;
  const previewToken = given ?? c.req.header(PREVIEW_HEADER) ?? inCookie ?? "";
  const hostName = accountId ? versionHostName(projectId, accountId) : appHostName(projectId, "preview");
  const search = given === null ? undefined : query.size > 0 ? `?${query}` : "";
  const response = await forward(c, hostName, { previewToken: /^\w*$/.test(previewToken) ? previewToken : "", search });

  if (response.ok && given && c.req.path === "/__lakebed/frame") {
    const framed = new Response(response.body, response);
    framed.headers.append("set-cookie", `${PREVIEW_COOKIE}=${given}; Path=/; HttpOnly; ${PARTITIONED}`);
    return framed;
  }
  const isPageLoad = c.req.method === "GET" && c.req.header("accept")?.includes("text/html");
  if (response.status !== 404 || !isPageLoad) return response;
  await response.body?.cancel();
  const builder = accountId ? undefined : await c.env.SESSIONS.getByName(projectId).builderOrigin();
  return strayPage(c, "*", builder && `${builder}/p/${projectId}/open`);
}

/** Answers a request whose host is an app's. Such a host has none of the builder's routes. */
export const appHosts: MiddlewareHandler<Public> = async (c, next) => {
  const hostname = new URL(c.req.url).hostname.replace(/\.$/, "");
  if (isKnownAsBuilders(hostname)) return next();
  const label = labelOf(readAppsSettings(c.env), hostname);
  const [, projectId, accountId] = PREVIEW_LABEL.exec(label ?? hostname.replace(/\..*/, "")) ?? [];
  if (projectId) return label ? servePreview(c, projectId, accountId) : noSuchApp();

  const name = c.env.SLUGS.getByName(slugNameOfHost(hostname));
  const asHost = await name.serve();
  if (asHost.isBuilders) rememberAsBuilders(hostname);
  if (asHost.isBuilders || (label === undefined && !asHost.hasServed)) return next();
  if (asHost.target) return forwardToLive(c, asHost.target);

  if (label) {
    // The builder may itself be under the apps' domain. Its cookie shows that it has been served here, and its key
    // takes a name that no app has had.
    const isBuilders = !asHost.hasServed && (await hasOwnerCookie(c));
    const slug = c.env.SLUGS.getByName(label);
    const { target } = await (isBuilders ? slug.status() : slug.serve());
    if (isBuilders || (!target && !asHost.hasServed && hasOwnerKey(c))) {
      await keepForBuilder(c.env, hostname);
      return next();
    }
    // So that the builder never answers here, whatever the apps' domain becomes.
    if (target && !asHost.hasServed) await name.noteServed(target);
    if (target) return forwardToLive(c, target);
  }
  return c.req.path === `/${HERE_PATH}` ? hereIs(null) : noSuchApp();
};

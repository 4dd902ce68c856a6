import { isOwnSite } from "../lib/sites.ts";
import { isHostsCookie } from "../protocol/cookies.ts";
import { interrupted } from "../protocol/errors.ts";
import { PARTITIONED, PREVIEW_HEADER, TOKEN_HEADER, TOKEN_PARAMETER } from "../protocol/frame.ts";
import { MAX_ENDPOINT_BODY_BYTES } from "../protocol/limits.ts";
import { APP_BASE_HEADER, PREVIEW_TOKEN_HEADER, RETRY_HEADER, VISITOR_HEADER } from "../protocol/objects.ts";
import { answerEndpoint } from "../runtime/endpoints.ts";
import { type AppContext, baseOf, kindOf } from "./context.ts";
import { identify } from "./identity.ts";
import { addressOf } from "./rate.ts";
import { ownHeadersOf, UNTRUSTED } from "./responses.ts";

const HIDDEN_HEADERS = [
  "cookie",
  TOKEN_HEADER,
  PREVIEW_HEADER,
  APP_BASE_HEADER,
  PREVIEW_TOKEN_HEADER,
  VISITOR_HEADER,
  RETRY_HEADER,
];
const WITHOUT_BODY = [204, 205, 304];

/** A browser sends a sibling host's requests with this one's cookies. They count as a stranger's do: only for a link. */
function ownCookies({ req }: AppContext): string {
  const isLink = req.raw.method === "GET" && req.header("sec-fetch-dest") === "document";
  const cookies = isLink || isOwnSite(req.raw) ? (req.header("cookie")?.split(/; */) ?? []) : [];
  return cookies.filter((cookie) => !isHostsCookie(cookie.replace(/=.*/, ""))).join("; ");
}

/** What the handler sees of a request's headers. In a frame, those that name the app's own address are made to. */
function requestHeaders(c: AppContext): [string, string][] {
  const headers = new Map([...c.req.raw.headers].filter(([name]) => !HIDDEN_HEADERS.includes(name)));
  const root = baseOf(c).slice(0, -1);
  const isFromFrame = c.req.header(TOKEN_HEADER) ?? c.req.query(TOKEN_PARAMETER);
  if (kindOf(c) === "origin") {
    if (ownCookies(c)) headers.set("cookie", ownCookies(c));
  } else {
    headers.delete("referer");
    if (headers.has("host")) headers.set("host", root.replace(/^.*?\/\//, ""));
  }
  const origin = headers.get("origin");
  if (origin === new URL(root).origin || (origin === "null" && isFromFrame)) headers.set("origin", root);
  return [...headers];
}

function responseHeaders(c: AppContext, given: [string, string][]): Headers {
  const { isPreview, appUrl } = c.env.app;
  const headers = new Headers(
    given.map(([name, value]) => [name, isPreview && /^set-cookie$/i.test(name) ? `${value}; ${PARTITIONED}` : value]),
  );
  // A Preview's `ctx.appUrl` is a page that opens it anew, which its own frame cannot show.
  const target = headers.get("location");
  if (isPreview && appUrl && target?.startsWith(appUrl))
    headers.set("location", baseOf(c) + target.slice(appUrl.length));
  if (kindOf(c) === "origin") {
    const defaults = ownHeadersOf(c.env.app);
    for (const [name, value] of Object.entries(defaults)) if (!headers.has(name)) headers.set(name, value);
    return headers;
  }
  for (const [name, value] of Object.entries(UNTRUSTED)) headers.set(name, value);
  // To an app, `/` is its own root.
  const location = headers.get("location");
  if (location && /^\/(?![/\\])/.test(location)) headers.set("location", baseOf(c) + location.slice(1));
  return headers;
}

/**
 * The trusted page sends a framed app's forms, so the builder takes them for its own page's. A redirect that repeats one
 * anywhere on the builder but at the app's endpoints would act as whoever is signed in there.
 */
function repeatsFormAtBuilder(c: AppContext, status: number, location: string | null): boolean {
  if (![307, 308].includes(status) || kindOf(c) !== "frame") return false;
  const base = baseOf(c);
  const { origin } = new URL(base);
  const target = URL.parse(location ?? "", base + c.req.path.slice(1));
  if (c.req.header("origin") !== origin || target?.origin !== origin) return false;
  const path = target.href.startsWith(base) ? (origin + target.pathname).slice(base.length - 1) : "";
  const isEndpoint = c.env.app.capsule.findEndpoint(c.req.raw.method, path) !== undefined;
  return !isEndpoint || path.startsWith("/__lakebed/");
}

export async function callEndpoint(c: AppContext, name: string): Promise<Response> {
  // Even a GET may have written before its answer was lost.
  if (c.req.header(RETRY_HEADER) && !c.env.app.capsule.manifest.endpoints[name]?.readOnly) throw interrupted();
  const base = baseOf(c);
  const url = new URL(c.req.url);
  // Only when it is there, since deleting encodes the rest anew and a webhook may sign its URL.
  if (url.searchParams.has(TOKEN_PARAMETER)) url.searchParams.delete(TOKEN_PARAMETER);
  const input = {
    method: c.req.raw.method,
    path: c.req.path,
    url: base + url.pathname.slice(1) + url.search,
    root: base,
    headers: requestHeaders(c),
  };
  const { app } = c.env;
  const { status, headers, body } = await app.bodies.read(
    c.req.raw,
    MAX_ENDPOINT_BODY_BYTES,
    "A request to an endpoint",
    async (sent) =>
      answerEndpoint(
        app.capsule,
        { ...input, body: Buffer.from(sent).toString("base64") },
        await identify(c),
        kindOf(c),
        addressOf(c.req.raw),
      ),
  );
  const bytes = WITHOUT_BODY.includes(status) ? null : Buffer.from(body, "base64");
  const sent = responseHeaders(c, headers);
  const safeStatus = repeatsFormAtBuilder(c, status, sent.get("location")) ? 303 : status;
  return new Response(bytes, { status: safeStatus, headers: sent });
}

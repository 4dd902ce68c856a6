import { TOKEN_HEADER, TOKEN_PARAMETER } from "../protocol/frame.ts";
import { APP_BASE_HEADER, PREVIEW_TOKEN_HEADER, VISITOR_HEADER } from "../protocol/objects.ts";
import { readCapped } from "../protocol/streams.ts";
import { answerEndpoint } from "../runtime/endpoints.ts";
import { type AppContext, baseOf } from "./context.ts";
import { identify } from "./identity.ts";
import { UNTRUSTED } from "./responses.ts";

const MAX_BODY_BYTES = 2_097_152;
const HIDDEN_HEADERS = ["cookie", "referer", TOKEN_HEADER, APP_BASE_HEADER, PREVIEW_TOKEN_HEADER, VISITOR_HEADER];
const WITHOUT_BODY = [204, 205, 304];

export async function callEndpoint(c: AppContext): Promise<Response> {
  const base = baseOf(c);
  const url = new URL(c.req.url);
  // Only when it is there, since deleting encodes the rest anew and a webhook may sign its URL.
  if (url.searchParams.has(TOKEN_PARAMETER)) url.searchParams.delete(TOKEN_PARAMETER);
  const input = {
    method: c.req.raw.method,
    path: c.req.path,
    url: base + url.pathname.slice(1) + url.search,
    root: base,
    headers: [...c.req.raw.headers].filter(([name]) => !HIDDEN_HEADERS.includes(name)),
    body: Buffer.from(await readCapped(c.req.raw, MAX_BODY_BYTES, "A request to an endpoint")).toString("base64"),
  };
  const { status, headers: given, body } = await answerEndpoint(c.env.app.capsule, input, await identify(c), "frame");

  const headers = new Headers(given);
  for (const [name, value] of Object.entries(UNTRUSTED)) headers.set(name, value);
  // To an app, `/` is its own root.
  const location = headers.get("location");
  if (location && /^\/(?![/\\])/.test(location)) headers.set("location", base + location.slice(1));
  return new Response(WITHOUT_BODY.includes(status) ? null : Buffer.from(body, "base64"), { status, headers });
}

import { ACCOUNT, ok, refuse } from "./cloudflare-replies.ts";
import { createZone } from "./cloudflare-zone.ts";
import { serveLoopback } from "./loopback.ts";

export const CLOUDFLARE_TOKEN = "a-cloudflare-token-for-tests";

const SCRIPT = "/workers/scripts/capsule-builder";

/**
 * The part of Cloudflare's API that deploys one Worker and gives it a wildcard, on loopback. It also stands in for the
 * deployed builder's /ready and /v1/me, and for the hosts of its zone. Run wrangler with its `env`.
 */
export async function startCloudflare() {
  const faults: unknown[] = [];
  const zone = createZone();
  const state = {
    hasSubdomain: true,
    mayEditScripts: true,
    serves: true,
    /** Whether a new APPS_DOMAIN has reached the Worker. */
    appliesAppsDomain: true,
    /** The names of the Worker's plain variables. */
    variables: [] as string[],
    /** Each secret that was set, and each request to the builder with its key, in order. */
    events: [] as string[],
    secrets: new Map<string, string>(),
    /** Each upload's metadata, and its modules' types by name. */
    uploads: [] as { metadata; modules: Record<string, string> }[],
  };

  function builder(request: Request, pathname: string): Response {
    if (!state.serves || state.uploads.length === 0) return new Response("There is nothing here yet", { status: 404 });
    const key = state.secrets.get("OWNER_KEY");
    const hasKey = key && request.headers.get("authorization") === `Bearer ${key}`;
    if (hasKey) state.events.push("signed in");
    if (pathname === "/ready" || hasKey) return Response.json({});
    return Response.json({ error: { code: "unauthorized", message: "That key is not right" } }, { status: 401 });
  }

  function visit(request: Request, hostname: string, pathname: string): Response {
    if (request.headers.has("authorization")) faults.push(`${hostname} was sent a key`);
    if (zone.workerAt(hostname) !== "capsule-builder") return new Response("No origin answered", { status: 522 });
    const isApps = state.appliesAppsDomain && hostname.endsWith(`.${state.secrets.get("APPS_DOMAIN")}`);
    if (pathname !== (isApps ? "/__lakebed/here" : "/health")) return new Response("Not found", { status: 404 });
    return Response.json(isApps ? { app: null } : { ok: true });
  }

  async function upload(request: Request): Promise<Response> {
    if (!state.hasSubdomain) return refuse(403, 10063, "You need a workers.dev subdomain in order to proceed.");
    const { metadata, ...files } = Object.fromEntries(await request.formData());
    const modules = Object.fromEntries(Object.entries(files).map(([name, file]) => [name, (file as File).type]));
    state.uploads.push({ metadata: JSON.parse(String(metadata)), modules });
    return ok({ id: "capsule-builder", etag: "1", deployment_id: "0".repeat(32), startup_time_ms: 1 });
  }

  const missing = () => refuse(404, 10007, "This Worker does not exist on your account.");
  const routes: Record<string, (request: Request) => Response | Promise<Response>> = {
    "GET /workers/services/capsule-builder": () =>
      state.uploads.length > 0
        ? ok({
            default_environment: { environment: "production", script: { tag: "1", last_deployed_from: "wrangler" } },
          })
        : refuse(404, 10090, "This Worker does not exist on your account."),
    "GET /workers/scripts": () => ok(state.uploads.length > 0 ? [{ id: "capsule-builder", migration_tag: "v1" }] : []),
    "GET /workers/subdomain": () => ok({ subdomain: "tests" }),
    [`POST ${SCRIPT}/assets-upload-session`]: () => ok({ jwt: "assets", buckets: [] }),
    [`GET ${SCRIPT}/deployments`]: () => (state.uploads.length > 0 ? ok({ deployments: [] }) : missing()),
    [`PUT ${SCRIPT}`]: upload,
    [`GET ${SCRIPT}/settings`]: () => (state.uploads.length > 0 ? ok({ bindings: [] }) : missing()),
    "GET /workers/workers/capsule-builder": () =>
      state.uploads.length > 0
        ? ok({ subdomain: { enabled: true, previews_enabled: true, url: "https://capsule-builder.tests.workers.dev" } })
        : missing(),
    [`POST ${SCRIPT}/subdomain`]: () => ok({ enabled: true, previews_enabled: true }),
    [`GET ${SCRIPT}/secrets`]: () =>
      state.uploads.length > 0
        ? ok([...state.secrets.keys()].map((name) => ({ name, type: "secret_text" })))
        : missing(),
    async [`PUT ${SCRIPT}/secrets`](request) {
      if (state.uploads.length === 0) return missing();
      const { name, text, type } = await request.json();
      if (state.variables.includes(name)) return refuse(400, 10053, `Binding name '${name}' already in use.`);
      state.events.push(`set ${name}`);
      state.secrets.set(name, text);
      return ok({ name, type });
    },
    ...zone.api,
  };

  const { origin, server, stop } = await serveLoopback((request) => {
    const { pathname } = new URL(request.url);
    const { hostname } = new URL(`http://${request.headers.get("host")}`);
    if (hostname !== "127.0.0.1") return visit(request, hostname, pathname);
    if (["/ready", "/v1/me"].includes(pathname)) return builder(request, pathname);
    if (request.headers.get("authorization") !== `Bearer ${CLOUDFLARE_TOKEN}` || !state.mayEditScripts)
      return refuse(403, 10000, "Authentication error");
    const route = `${request.method} ${pathname.replace("/client/v4", "").replace(`/accounts/${ACCOUNT}`, "")}`;
    if (routes[route]) return routes[route](request);
    faults.push(`The stand-in has no route ${route}`);
    return refuse(404, 7003, "No such route");
  }, faults);
  // It is also the proxy, and refuses to tunnel, so nothing can leave the machine.
  server.on("connect", (request, socket) => {
    faults.push(`A request was made for ${request.url}`);
    socket.destroy();
  });

  const env = {
    CLOUDFLARE_API_BASE_URL: `${origin}/client/v4`,
    CLOUDFLARE_ACCOUNT_ID: ACCOUNT,
    HTTPS_PROXY: origin,
    NO_PROXY: "127.0.0.1",
    NODE_OPTIONS: `--import=${new URL("test-names.ts", import.meta.url)}`,
  };
  return { origin, env, state, zone: zone.state, faults, stop };
}

import * as z from "zod";
import { ACCOUNT, ok, refuse } from "./cloudflare-replies.ts";

const ID = "fedcba9876543210fedcba9876543210";
const NAME = "example.test";
const RECORDS_PER_PAGE = 2;

const NewRoute = z.strictObject({ pattern: z.string().includes(NAME), script: z.literal("capsule-builder") });
const NewRecord = z.strictObject({
  type: z.literal("AAAA"),
  name: z.string().endsWith(NAME),
  content: z.ipv6(),
  proxied: z.boolean(),
  ttl: z.literal(1),
  comment: z.string().max(100),
});

type Handler = (request: Request) => Response | Promise<Response>;

const queryOf = (request: Request) => Object.fromEntries(new URL(request.url).searchParams);

/** The zone example.test, as Cloudflare's API documents it. Nothing in it can be changed or deleted. */
export function createZone() {
  const state = {
    status: "active",
    certificates: [`*.${NAME}`],
    /** What the credentials may not do. */
    denied: [] as string[],
    routes: [] as { pattern: string; script?: string }[],
    records: [] as { type: string; name: string; content: string; proxied: boolean }[],
    customDomains: [] as { hostname: string; service: string }[],
  };

  const needs =
    (permission: string, handle: Handler): Handler =>
    (request) =>
      state.denied.includes(permission) ? refuse(403, 10000, "Authentication error") : handle(request);

  const api: Record<string, Handler> = {
    "GET /zones"(request) {
      const query = queryOf(request);
      const isShown = query.name === NAME && query["account.id"] === ACCOUNT && !state.denied.includes("read zone");
      const servers = ["ada.ns.test", "bob.ns.test"];
      const zone = { id: ID, name: NAME, status: state.status, account: { id: ACCOUNT }, name_servers: servers };
      return ok(isShown ? [zone] : []);
    },
    "GET /workers/domains": (request) => ok(queryOf(request).zone_id === ID ? state.customDomains : []),
    [`GET /zones/${ID}/workers/routes`]: needs("read routes", () => ok(state.routes)),
    [`POST /zones/${ID}/workers/routes`]: needs("edit routes", async (request) => {
      const route = NewRoute.parse(await request.json());
      if (state.routes.some(({ pattern }) => pattern === route.pattern)) throw new Error("The route exists");
      state.routes.push(route);
      return ok(route);
    }),
    [`GET /zones/${ID}/dns_records`]: needs("read DNS", (request) => {
      const page = Number(queryOf(request).page ?? 1);
      const result_info = { page, total_pages: Math.ceil(state.records.length / RECORDS_PER_PAGE) };
      return ok(state.records.slice((page - 1) * RECORDS_PER_PAGE, page * RECORDS_PER_PAGE), { result_info });
    }),
    [`POST /zones/${ID}/dns_records`]: needs("edit DNS", async (request) => {
      const { ttl: _, comment: __, ...record } = NewRecord.parse(await request.json());
      state.records.push(record);
      return ok(record);
    }),
  };

  /** The Worker that a host with no record of its own reaches. */
  function workerAt(hostname: string): string | undefined {
    const wildcard = hostname.replace(/^[^.]+/, "*");
    const isServed =
      state.status === "active" &&
      state.certificates.includes(wildcard) &&
      state.records.some(({ name, proxied }) => name === wildcard && proxied);
    return isServed ? state.routes.find(({ pattern }) => pattern === `${wildcard}/*`)?.script : undefined;
  }

  return { state, api, workerAt };
}

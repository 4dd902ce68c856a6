import * as z from "zod";
import type { CloudflareApi } from "./cloudflare-api.ts";

const Zone = z.object({
  id: z.string(),
  name: z.string(),
  status: z.string(),
  account: z.object({ id: z.string() }),
  name_servers: z.array(z.string()).nullish(),
});
export type Zone = z.infer<typeof Zone>;

/** One with no `script` keeps every Worker's wider routes off its pattern. */
const Route = z.object({ pattern: z.string(), script: z.string().nullish() });
export type Route = z.infer<typeof Route>;

const DnsRecord = z.object({
  type: z.string(),
  name: z.string(),
  content: z.string().default(""),
  proxied: z.boolean().default(false),
});
export type DnsRecord = z.infer<typeof DnsRecord>;

const CustomDomain = z.object({ hostname: z.string(), service: z.string() });
export type CustomDomain = z.infer<typeof CustomDomain>;

/** The nearest zone that holds a domain. */
export async function findZone(api: CloudflareApi, domain: string): Promise<Zone | undefined> {
  const operation = { path: "/zones", purpose: "look for the zone", permission: "Zone: Read" };
  const account = process.env.CLOUDFLARE_ACCOUNT_ID;
  for (let name = domain; name.includes("."); name = name.slice(name.indexOf(".") + 1)) {
    const zones = await api.list(operation, Zone, { name, ...(account && { "account.id": account }) });
    if (zones.length > 0) return zones.find(({ status }) => status === "active") ?? zones[0];
  }
  return undefined;
}

export function openZone(api: CloudflareApi, { id, account }: Zone) {
  const routes = { path: `/zones/${id}/workers/routes`, permission: "Workers Routes: Edit" };
  const records = { path: `/zones/${id}/dns_records`, permission: "DNS: Edit" };
  const domains = { path: `/accounts/${account.id}/workers/domains`, permission: "Workers Scripts: Edit" };
  return {
    routes: () => api.list({ ...routes, purpose: "read the zone's routes" }, Route),
    records: () => api.list({ ...records, purpose: "read the zone's DNS records" }, DnsRecord),
    customDomains: () =>
      api.list({ ...domains, purpose: "read the zone's Custom Domains" }, CustomDomain, { zone_id: id }),
    addRoute: (route: Route) => api.create({ ...routes, purpose: "add the route" }, route),
    // A `ttl` of 1 means automatic.
    addRecord: (record: DnsRecord) =>
      api.create(
        { ...records, purpose: "add the DNS record" },
        { ...record, ttl: 1, comment: "Capsule Builder's apps" },
      ),
  };
}

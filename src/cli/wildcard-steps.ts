import type { Wildcard } from "./wildcard-conflicts.ts";
import type { Zone } from "./zone.ts";

// What a person does in Cloudflare's dashboard, in place of a step that failed.

export const zoneStep = ({ domain }: Wildcard): string =>
  `Add ${domain}, or the domain above it, to the Worker's Cloudflare account. If it is there already, give the token the permission Zone: Read on it.`;

export const nameServersStep = ({ name, status, name_servers: servers }: Zone): string =>
  `Activate the zone ${name}, which is ${status}. At its registrar, set the name servers to ${servers?.join(" and ") || "Cloudflare's"}.`;

export const spareHostStep = (host: string): string =>
  `Keep ${host} as it is, which the wildcard would take over. Under Workers Routes, add: Route ${host}/*, Worker None.`;

export const spareUnknownHostsStep = ({ domain }: Wildcard): string =>
  `Under DNS, look for proxied hosts under ${domain}, such as www.${domain}, which the wildcard would take over. For each one to keep, add under Workers Routes: Route <host>/*, Worker None.`;

export const routeStep = ({ domain, worker }: Wildcard): string =>
  `Under Workers Routes, add: Route *.${domain}/*, Worker ${worker}.`;

export const recordStep = ({ domain }: Wildcard): string =>
  `Under DNS, add unless it is there: Type AAAA, Name *.${domain}, IPv6 address 100::, Proxy status Proxied.`;

export function certificateStep({ domain }: Wildcard, zone: Zone | undefined): string {
  const order = `under SSL/TLS, Edge Certificates, order an advanced certificate for *.${domain}, which is a paid add-on`;
  if (!zone) return `If ${domain} is below its zone's own name, the free certificate does not cover it: ${order}.`;
  if (zone.name === domain)
    return `Under SSL/TLS, Edge Certificates, see that one for *.${domain} is active. A new zone's can take a day.`;
  return `The free certificate covers *.${zone.name} and nothing deeper. Use --apps-domain ${zone.name}, or ${order}.`;
}

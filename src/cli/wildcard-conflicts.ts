import type { CustomDomain, DnsRecord, Route } from "./zone.ts";

/** Every host under `domain`, served by the Worker of this name. */
export interface Wildcard {
  domain: string;
  worker: string;
}

/** Reserved addresses, which a record holds when only a Worker is behind it. */
const PLACEHOLDER = /^(?:100::|192\.0\.2\.\d+)$/;

/** The host part of a route that takes every path. */
const hostOf = ({ pattern }: Route) => /^(?:https:\/\/)?([^/]+)\/\*$/.exec(pattern)?.[1];

function covers(route: Route, hostname: string): boolean {
  const host = hostOf(route);
  return host?.startsWith("*") ? hostname.endsWith(host.slice(1)) : host === hostname;
}

const describeRoute = ({ pattern, script }: Route) =>
  `the route ${pattern}, which runs ${script ? `the Worker ${script}` : "no Worker"}`;

export const wildcardRoutes = ({ domain }: Wildcard, routes: Route[]): Route[] =>
  routes.filter((route) => hostOf(route) === `*.${domain}`);

export const wildcardRecords = ({ domain }: Wildcard, records: DnsRecord[]): DnsRecord[] =>
  records.filter(({ name, type }) => name === `*.${domain}` && ["A", "AAAA", "CNAME"].includes(type));

/** What to do about a route that holds the wildcard's own pattern. */
export const routeConflicts = (wildcard: Wildcard, routes: Route[]): string[] =>
  wildcardRoutes(wildcard, routes)
    .filter(({ script }) => script !== wildcard.worker)
    .map((route) => `Under Workers Routes, delete ${describeRoute(route)}. Or choose another domain.`);

/** What to do about a wildcard record that leads elsewhere, by its own address or through a wider route. */
export function recordConflicts(wildcard: Wildcard, routes: Route[], records: DnsRecord[]): string[] {
  const isRouted = wildcardRoutes(wildcard, routes).length > 0;
  const found = wildcardRecords(wildcard, records);
  const inUse = found.filter(({ proxied, content }) => !proxied || !(isRouted || PLACEHOLDER.test(content)));
  const wider = routes.filter(
    (route) => route.script && route.script !== wildcard.worker && covers(route, `*.${wildcard.domain}`),
  );
  return [
    ...inUse.map(
      ({ type, name, content, proxied }) =>
        `Under DNS, delete the record ${type} ${name}, which leads to ${content}${proxied ? "" : " and is not proxied"}. Or choose another domain.`,
    ),
    ...(found.length > 0 && !isRouted ? wider : []).map(
      (route) =>
        `Under Workers Routes, narrow ${describeRoute(route)} at *.${wildcard.domain}. Or choose another domain.`,
    ),
  ];
}

/** Other sites that the wildcard's route would take. It outranks a Custom Domain, and only a narrower route outranks it. */
export function hostsInTheWay(
  { domain, worker }: Wildcard,
  routes: Route[],
  records: DnsRecord[],
  customDomains: CustomDomain[],
): string[] {
  const isUnder = (host = "") => host.endsWith(`.${domain}`) && host !== `*.${domain}`;
  const narrower = routes.filter((route) => isUnder(hostOf(route)));
  const hosts = new Set(records.filter(({ proxied }) => proxied).map(({ name }) => name));
  for (const { hostname, service } of customDomains) {
    if (service === worker) hosts.delete(hostname);
    else hosts.add(hostname);
  }
  return [...hosts].filter((host) => isUnder(host) && !narrower.some((route) => covers(route, host)));
}

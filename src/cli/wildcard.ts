import { type CloudflareApi, CloudflareError } from "./cloudflare-api.ts";
import {
  hostsInTheWay,
  recordConflicts,
  routeConflicts,
  type Wildcard,
  wildcardRecords,
  wildcardRoutes,
} from "./wildcard-conflicts.ts";
import * as steps from "./wildcard-steps.ts";
import { findZone, openZone, type Zone } from "./zone.ts";

/** How far the set-up got. */
export interface Progress {
  zone?: Zone;
  hasRoute?: boolean;
  hasRecord?: boolean;
  /** Whether the zone's other hosts could be listed. */
  knowsHosts?: boolean;
  /** What to do about things that are somebody else's. With any, nothing was added. */
  conflicts: string[];
  /** Why it stopped. */
  problem?: string;
}

async function advance(api: CloudflareApi, wildcard: Wildcard, progress: Progress): Promise<void> {
  const { domain, worker } = wildcard;
  progress.zone = await findZone(api, domain);
  if (!progress.zone) throw new CloudflareError(`Cloudflare shows no zone that holds ${domain}.`);
  const zone = openZone(api, progress.zone);

  const routes = await zone.routes();
  progress.hasRoute = wildcardRoutes(wildcard, routes).some(({ script }) => script === worker);
  progress.conflicts.push(...routeConflicts(wildcard, routes));

  const records = await zone.records();
  progress.hasRecord = wildcardRecords(wildcard, records).length > 0;
  progress.conflicts.push(...recordConflicts(wildcard, routes, records));

  const customDomains = await zone.customDomains();
  const others = hostsInTheWay(wildcard, routes, records, customDomains);
  progress.knowsHosts = true;
  if (!progress.hasRoute) progress.conflicts.push(...others.map(steps.spareHostStep));
  else
    for (const host of others)
      console.log(`The route takes ${host} too. To undo that, add: Route ${host}/*, Worker None.`);
  for (const { hostname, service } of customDomains) {
    if (service === worker && hostname.endsWith(`.${domain}`))
      console.log(`${hostname} will be an app's host, unless it is given as --url, which keeps it the builder's.`);
  }
  if (progress.conflicts.length > 0) return;

  // The route goes first, since a record without it would answer every name with Cloudflare's error page.
  if (!progress.hasRoute) {
    await zone.addRoute({ pattern: `*.${domain}/*`, script: worker });
    progress.hasRoute = true;
    console.log(`Added the route *.${domain}/*`);
  }
  if (!progress.hasRecord) {
    await zone.addRecord({ type: "AAAA", name: `*.${domain}`, content: "100::", proxied: true });
    progress.hasRecord = true;
    console.log(`Added the proxied DNS record *.${domain}`);
  }
}

/**
 * Adds whichever of the route and the DNS record is missing, once it has seen that they take nothing from another site.
 * `wrangler deploy --route` would turn workers.dev off, and replace the Worker's other routes.
 */
export async function setUpWildcard(api: CloudflareApi, wildcard: Wildcard): Promise<Progress> {
  const progress: Progress = { conflicts: [] };
  try {
    await advance(api, wildcard, progress);
  } catch (error) {
    if (!(error instanceof CloudflareError)) throw error;
    progress.problem = error.message;
  }
  return progress;
}

/** What a person must do, in order. Once conflicts are gone, another run adds the route and the record itself. */
export function stepsLeft(wildcard: Wildcard, progress: Progress): string[] {
  const { zone, hasRoute, hasRecord, knowsHosts, conflicts, problem } = progress;
  const byHand = [
    !hasRoute && !knowsHosts && steps.spareUnknownHostsStep(wildcard),
    !hasRoute && steps.routeStep(wildcard),
    !hasRecord && steps.recordStep(wildcard),
  ];
  return [
    zone ? zone.status !== "active" && steps.nameServersStep(zone) : steps.zoneStep(wildcard),
    ...conflicts,
    ...(problem ? byHand : []),
  ].filter((step) => step !== false);
}

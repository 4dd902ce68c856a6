import { whyUnreachable } from "../http/reach.ts";
import { sha256Hex } from "../lib/digest.ts";
import { labelOf, rootOfHost } from "../protocol/addresses.ts";
import { type Domain, MAX_DOMAINS } from "../protocol/domains.ts";
import { ApiError, messageOf } from "../protocol/errors.ts";
import { noLiveApp } from "../protocol/hosting.ts";
import { appHostName, slugNameOfHost } from "../protocol/objects.ts";
import { claimName, type NameRequest, refuseBuildersHost, type Unclaimed } from "./app-names.ts";
import { lookUpTxt } from "./dns.ts";
import type { OpenProject } from "./open-project.ts";
import type { StoredDomain } from "./project-record.ts";

const proofOf = (projectId: string, hostname: string): Domain["proof"] => ({
  name: `_capsule.${hostname}`,
  value: `capsule-verify=${sha256Hex(`domain\0${projectId}\0${hostname}`).slice(0, 32)}`,
});

function described(projectId: string, { hostname, isProven, problem }: StoredDomain): Domain {
  const state = isProven ? (problem ? "needs_pointing" : "works") : "needs_proof";
  return { hostname, state, problem, proof: proofOf(projectId, hostname) };
}

const domainsOf = ({ record }: OpenProject) => record.fields.live?.domains ?? [];

export const listDomains = (open: OpenProject): Domain[] =>
  domainsOf(open).map((domain) => described(open.record.fields.id, domain));

async function store(open: OpenProject, domains: StoredDomain[]): Promise<void> {
  const { live } = open.record.fields;
  if (!live) throw noLiveApp();
  await open.record.update({ live: { ...live, domains } });
  await open.sendAddress();
}

function keep(open: OpenProject, domain: StoredDomain): Promise<void> {
  const domains = domainsOf(open);
  const at = domains.findIndex(({ hostname }) => hostname === domain.hostname);
  return store(open, at < 0 ? [...domains, domain] : domains.with(at, domain));
}

async function whyUnproven(open: OpenProject, hostname: string): Promise<string | undefined> {
  const { name, value } = proofOf(open.record.fields.id, hostname);
  try {
    const found = await lookUpTxt(open.settings.DNS_RESOLVER_URL, name);
    if (found.includes(value)) return undefined;
    return found.length > 0 ? `The TXT record at ${name} has another value` : `There is no TXT record at ${name} yet`;
  } catch (error) {
    return `${name} could not be looked up: ${messageOf(error)}`;
  }
}

async function refuseUnfit(open: OpenProject, hostname: string): Promise<void> {
  const { settings } = open;
  await refuseBuildersHost(open, hostname);
  if (!hostname.includes(".") || hostname.endsWith(".workers.dev"))
    throw new ApiError(
      "refused",
      `${hostname} cannot be a custom domain. Give one that is yours, such as shop.example.com`,
    );
  if (labelOf(settings, hostname) !== undefined || hostname === settings.APPS_DOMAIN)
    throw new ApiError("refused", `${hostname} is under the apps' domain. To have such an address, rename the app`);
  if (domainsOf(open).length >= MAX_DOMAINS)
    throw new ApiError("limit_reached", `An app has at most ${MAX_DOMAINS} custom domains`);
}

/**
 * Attaches a domain, or checks it again. It is served once its TXT record is found, and people are given it once it
 * has led to the app. No name is claimed before its proof, so nobody can hold a domain that is not theirs.
 */
export const attachDomain = (open: OpenProject, hostname: string, request: NameRequest): Promise<Domain | Unclaimed> =>
  open.as("person").inTurn(async () => {
    const { id, live, origin } = open.record.fields;
    if (!live) throw noLiveApp();
    const before = domainsOf(open).find((domain) => domain.hostname === hostname);
    if (!before) await refuseUnfit(open, hostname);
    const domain: StoredDomain = { hostname, isProven: false, hasWorked: false, ...before };
    if (!domain.isProven) {
      domain.problem = await whyUnproven(open, hostname);
      if (!domain.problem) {
        await refuseBuildersHost(open, hostname);
        // It is stored first, so that deleting the project frees the name whatever happens next.
        await keep(open, { ...domain, problem: "Its TXT record is there. Check again to finish" });
        const unclaimed = await claimName(open, slugNameOfHost(hostname), hostname, request);
        if (unclaimed) return unclaimed;
        domain.isProven = true;
        await keep(open, { ...domain, problem: "It has not been tried yet" });
      }
    }
    if (domain.isProven) {
      domain.problem = await whyUnreachable(rootOfHost(hostname, origin), await open.objects.live().publicId());
      domain.hasWorked ||= !domain.problem;
    }
    await keep(open, domain);
    return described(id, domain);
  });

export const detachDomain = (open: OpenProject, hostname: string): Promise<void> =>
  open.as("person").inTurn(async () => {
    const others = domainsOf(open).filter((domain) => domain.hostname !== hostname);
    if (others.length === domainsOf(open).length) return;
    await open.objects.slug(slugNameOfHost(hostname)).release(appHostName(open.record.fields.id, "live"));
    await store(open, others);
  });

import * as z from "zod";
import { whyUnreachable } from "../http/reach.ts";
import { isLocalName } from "../lib/sites.ts";
import { Hostname, labelOf } from "../protocol/addresses.ts";
import { unusedRoot } from "../protocol/doctor.ts";
import { type Builder, call } from "./builder.ts";
import { CloudflareApi } from "./cloudflare-api.ts";
import { retry } from "./retry.ts";
import { setUpWildcard, stepsLeft } from "./wildcard.ts";
import type { Wildcard } from "./wildcard-conflicts.ts";
import { certificateStep } from "./wildcard-steps.ts";
import { putSecret, readCredentials } from "./wrangler.ts";

const NONE = "none";

const AppsDomain = Hostname.pipe(
  z
    .string()
    .refine((name) => !isLocalName(name), "A name under localhost leads to each visitor's own computer")
    .refine((name) => !/(?:^|\.)workers\.dev$/.test(name), "workers.dev has no wildcards. Give a domain of your own")
    .refine((name) => name === NONE || name.includes("."), "Give a whole domain, such as example.com"),
);

/** The value of --apps-domain. */
export function parseAppsDomain(given: string): string {
  const { data, error } = AppsDomain.safeParse(given);
  if (error) throw new Error(`--apps-domain cannot be "${given}". ${error.issues[0]?.message}.`);
  return data;
}

/** Until APPS_DOMAIN is set, a host under the domain answers as the builder itself does. */
async function whyNotRouted(domain: string, origin: string): Promise<string | undefined> {
  const root = unusedRoot(domain, origin);
  if (!(await whyUnreachable(root, null))) return undefined;
  const { json, problem } = await call({ origin: new URL(root).origin }, "GET /health");
  return json?.ok === true ? undefined : `${root} does not lead to the builder: ${problem}`;
}

function unfinished(domain: string, reasons: (string | undefined)[], steps: string[]): Error {
  const again = `Run this again with --apps-domain ${domain}`;
  const lines = [
    `\n${domain} is not ready for apps. APPS_DOMAIN was not changed, so they stay where they are.`,
    ...reasons.filter(Boolean),
    "\nLeft to do, in the zone's pages at https://dash.cloudflare.com unless it says otherwise:",
    ...[...steps, again].map((step, index) => `  ${index + 1}. ${step}`),
  ];
  return new Error(lines.join("\n"));
}

/** Throws with what is left to do, unless hosts under the domain lead to the Worker. */
async function routeToWorker(wildcard: Wildcard, origin: string, seconds: number): Promise<void> {
  const { domain } = wildcard;
  const progress = await setUpWildcard(new CloudflareApi(await readCredentials()), wildcard);
  const left = stepsLeft(wildcard, progress);
  const certificate = certificateStep(wildcard, progress.zone);
  // A certificate for the zone's own wildcard comes by itself, so it is a suspect only when nothing else is.
  const steps = left.length === 0 || progress.zone?.name !== domain ? [...left, certificate] : left;
  if (progress.conflicts.length > 0)
    throw unfinished(domain, ["Something else uses hosts under it, so nothing was added.", progress.problem], steps);

  // A step that could not be done or seen from here may have been done by hand.
  const problem = await retry(left.length === 0 ? seconds : 0, () => whyNotRouted(domain, origin));
  if (problem) throw unfinished(domain, [progress.problem, problem], steps);
}

/**
 * Sets APPS_DOMAIN as a secret, which later deploys keep. It does so only once the wildcard leads to the Worker: before
 * that, every Preview would break, and its token could go to another server. `builder` must have answered its key
 * already, which is how the Worker learns that a host under the domain is its own.
 */
export async function setAppsDomain(wildcard: Wildcard, { origin, key }: Builder, seconds: number): Promise<void> {
  const { domain } = wildcard;
  if (domain === NONE) {
    await putSecret("APPS_DOMAIN", NONE);
    console.log(`APPS_DOMAIN is none, so apps are framed at ${origin}/a/<slug>/`);
    console.log(
      "If there was a domain, delete its wildcard route and DNS record. Until then the builder answers at its unused hosts.",
    );
    return;
  }
  if (!key && labelOf({ APPS_DOMAIN: domain }, new URL(origin).hostname)) {
    throw new Error(
      `${origin} is under ${domain}, and only a request with the owner key keeps it the builder's. Run this again with OWNER_KEY set, or with --new-key.`,
    );
  }

  console.log(`Setting up *.${domain} ...`);
  await routeToWorker(wildcard, origin, seconds);
  await putSecret("APPS_DOMAIN", domain);
  const problem = await retry(seconds, () => whyUnreachable(unusedRoot(domain, origin), null));
  if (problem)
    throw new Error(`\nAPPS_DOMAIN is set, but failed its check: ${problem}\nRun: npm run doctor -- --url ${origin}`);
  console.log(`The apps' domain works: each app is at <slug>.${domain}`);
}

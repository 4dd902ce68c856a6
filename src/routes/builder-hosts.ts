import { slugNameOfHost } from "../protocol/objects.ts";
import type { Env } from "./env.ts";

/** The builder keeps a host for good, so an isolate need ask only once. Only its owner can add to these. */
const known = new Set<string>();

/** No app can have such a host: an IP address, a name with no dot, or one of Cloudflare's. */
const isNeverAnApps = (hostname: string) => /^[^.]*$|^[\d.]+$|\.workers\.dev$/.test(hostname);

export const isKnownAsBuilders = (hostname: string): boolean => isNeverAnApps(hostname) || known.has(hostname);

export const rememberAsBuilders = (hostname: string): void => void known.add(hostname);

/** Call it once the builder's owner has been recognised at this host. No app gets it from then on. */
export async function keepForBuilder(env: Env, hostname: string): Promise<void> {
  if (known.has(hostname)) return;
  if (await env.SLUGS.getByName(slugNameOfHost(hostname)).keepForBuilder()) known.add(hostname);
}

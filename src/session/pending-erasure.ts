import { appHostName, versionHostName } from "../protocol/objects.ts";
import { storedValue } from "../storage/values.ts";
import type { SessionEnv } from "./open-project.ts";

/** What other objects hold of a project. */
export interface PendingErasure {
  id: string;
  accountIds: string[];
  slugs: string[];
}

/**
 * Stored while a project is being made, and from when it is deleted. A Session that finds it after a restart opens
 * nothing, and erases itself. So no crash leaves half a project.
 */
export const storedErasure = storedValue<PendingErasure>("remains");

/** Any step may be repeated. */
export async function eraseElsewhere(env: SessionEnv, { id, accountIds, slugs }: PendingErasure): Promise<void> {
  for (const accountId of accountIds) await env.ACCOUNTS.getByName(accountId).unlistProject(id);
  for (const slug of slugs) await env.SLUGS.getByName(slug).release(appHostName(id, "live"));
  const versionHosts = accountIds.map((accountId) => versionHostName(id, accountId));
  const hosts = (["preview", "live", "check"] as const).map((kind) => appHostName(id, kind));
  for (const name of [...hosts, ...versionHosts]) await env.APP_HOSTS.getByName(name).erase();
}

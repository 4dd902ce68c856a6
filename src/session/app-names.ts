import type { Confirmation } from "../protocol/api.ts";
import { ApiError } from "../protocol/errors.ts";
import { appHostName, slugNameOfHost } from "../protocol/objects.ts";
import type { OpenProject } from "./open-project.ts";

/** Who asks for a slug or a domain, and what they have confirmed. */
export interface NameRequest {
  isBuildersOwner: boolean;
  confirmed: string[];
}

export interface Unclaimed {
  confirmations: Confirmation[];
}

const buildersOwn = (name: string) => new ApiError("refused", `${name} is an address of the builder itself`);

export async function refuseBuildersHost({ record, objects }: OpenProject, hostname: string): Promise<void> {
  const isInUse = hostname === new URL(record.fields.origin).hostname;
  if (isInUse || (await objects.slug(slugNameOfHost(hostname)).status()).isBuilders) throw buildersOwn(hostname);
}

/** Claims a name for the live app, or gives what the builder's owner must confirm first. `shown` is the name as people know it. */
export async function claimName(open: OpenProject, name: string, shown: string, request: NameRequest) {
  const id = `take-over:${shown}`;
  const takeOver = request.isBuildersOwner && request.confirmed.includes(id);
  const claim = await open.objects.slug(name).claim(appHostName(open.record.fields.id, "live"), takeOver);
  if (claim === "claimed") return undefined;
  if (claim === "builders") throw buildersOwn(shown);
  if (claim === "taken") throw new ApiError("conflict", `Another app has the name ${shown}`);
  const message =
    `Another app was served at ${shown}. This one could read what that left in its visitors' browsers, ` +
    "and a service worker that it left could read or change this one.";
  if (!request.isBuildersOwner)
    throw new ApiError("conflict", `${message} Only the builder's owner can pass the name on.`);
  return { confirmations: [{ id, message }] } satisfies Unclaimed;
}

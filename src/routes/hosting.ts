import type { Context } from "hono";
import * as z from "zod";
import { OWNER_ID, principalOf } from "../protocol/accounts.ts";
import { Hostname } from "../protocol/addresses.ts";
import { AppUrls } from "../protocol/api.ts";
import { Domain, DomainList } from "../protocol/domains.ts";
import {
  ConfirmBody,
  noLiveApp,
  Release,
  SecretBody,
  SecretPath,
  SerialNumber,
  Served,
  SlugBody,
} from "../protocol/hosting.ts";
import { OWNER_SIGN_IN_PATH } from "../protocol/moves.ts";
import { accountOf, type InProject, liveHostOf, ownerOnly } from "./env.ts";
import { confirmed } from "./failures.ts";
import { route } from "./route.ts";
import { noteVisit } from "./visits.ts";

const nameRequest = (c: Context<InProject>, ids: string[]) => ({
  isBuildersOwner: c.var.caller.id === OWNER_ID,
  confirmed: ids,
});

/** "Open as owner". The link, and the session that it starts, end with the caller's sign-in or key. */
async function ownerLink(c: Context<InProject>): Promise<AppUrls> {
  const { caller, session } = c.var;
  const { live } = await session.state();
  if (!live) throw noLiveApp();
  const credential = caller.credential || (await accountOf(c).idOfOwnerKey());
  const ticket = await liveHostOf(c).ownerTicket(principalOf({ id: caller.id, credential }), caller.expiresAt);
  await noteVisit(c);
  const path = `${OWNER_SIGN_IN_PATH.slice(1)}?ticket=${ticket}`;
  return { url: live.url + path, siteUrl: live.siteUrl + path };
}

/** A project's secrets. No route gives a value back. */
export const secrets = [
  route(
    "GET /v1/projects/{id}/secrets",
    { id: "listSecrets", summary: "The names of the app's secrets", reply: z.object({ names: z.array(z.string()) }) },
    async (c) => ({ names: await c.var.session.secretNames() }),
  ),
  route(
    "PUT /v1/projects/{id}/secrets/{name}",
    { id: "setSecret", summary: "Set a secret", params: { name: SecretPath }, body: SecretBody },
    (c, { params, body }) => c.var.session.setSecret(params.name, body.value),
  ),
  route(
    "DELETE /v1/projects/{id}/secrets/{name}",
    { id: "deleteSecret", summary: "Delete a secret" },
    (c, { params }) => c.var.session.setSecret(params.name, null),
  ),
];

/** A project's app on built-in hosting. */
export const live = [
  route("DELETE /v1/projects/{id}/live", { id: "takeDown", summary: "Take the live app down" }, (c) =>
    c.var.session.takeDown(),
  ),
  route(
    "PUT /v1/projects/{id}/live/slug",
    { id: "setSlug", summary: "Change the live app's address", body: SlugBody, reply: AppUrls },
    async (c, { body }) => confirmed(await c.var.session.renameLive(body.slug, nameRequest(c, body.confirm))),
  ),
  route(
    "GET /v1/projects/{id}/live/domains",
    { id: "listDomains", summary: "List the custom domains", reply: DomainList },
    async (c) => ({ domains: await c.var.session.domains() }),
  ),
  route(
    "PUT /v1/projects/{id}/live/domains/{hostname}",
    {
      id: "attachDomain",
      summary: "Attach a custom domain, or check it again",
      body: ConfirmBody,
      params: { hostname: Hostname },
      reply: Domain,
    },
    async (c, { params, body }) =>
      confirmed(await c.var.session.attachDomain(params.hostname, nameRequest(c, body.confirm))),
  ),
  route(
    "DELETE /v1/projects/{id}/live/domains/{hostname}",
    { id: "detachDomain", summary: "Detach a custom domain", params: { hostname: Hostname } },
    (c, { params }) => c.var.session.detachDomain(params.hostname),
  ),
  route(
    "POST /v1/projects/{id}/live/owner-link",
    {
      id: "createOwnerLink",
      summary: "A link that signs in to the live app as its owner",
      guard: ownerOnly,
      reply: AppUrls,
    },
    ownerLink,
  ),
  route(
    "GET /v1/projects/{id}/live/releases",
    { id: "listReleases", summary: "List the releases", reply: z.object({ releases: z.array(Release) }) },
    async (c) => ({ releases: await liveHostOf(c).releases() }),
  ),
  route(
    "POST /v1/projects/{id}/live/releases/{release}/rollback",
    {
      id: "rollBack",
      summary: "Serve a release again",
      params: { release: SerialNumber },
      body: ConfirmBody,
      reply: Served,
    },
    async (c, { params, body }) => {
      const { release, backup } = confirmed(await c.var.session.rollBack(params.release, body.confirm));
      return { release, backup };
    },
  ),
];

import type { Context } from "hono";
import { principalOf } from "../protocol/accounts.ts";
import { noLiveApp } from "../protocol/hosting.ts";
import { OWNER_SIGN_IN_PATH } from "../protocol/moves.ts";
import { appHostName } from "../protocol/objects.ts";
import { accountOf, type InProject } from "./env.ts";
import { noteVisit } from "./visits.ts";

/** "Open as owner". The link, and the session that it starts, end with the caller's sign-in or key. */
export async function ownerLink(c: Context<InProject>): Promise<Response> {
  const { caller, session } = c.var;
  const { id, live } = await session.state();
  if (!live) throw noLiveApp();
  const principal = principalOf({
    id: caller.id,
    credential: caller.credential || (await accountOf(c).idOfOwnerKey()),
  });
  const ticket = await c.env.APP_HOSTS.getByName(appHostName(id, "live")).ownerTicket(principal, caller.expiresAt);
  await noteVisit(c);
  const path = `${OWNER_SIGN_IN_PATH.slice(1)}?ticket=${ticket}`;
  return c.json({ url: live.url + path, siteUrl: live.siteUrl + path });
}

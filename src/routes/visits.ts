import type { Context } from "hono";
import { principalOf } from "../protocol/accounts.ts";
import { ApiError } from "../protocol/errors.ts";
import { accountOf, type InProject } from "./env.ts";

/** Call it once the caller has been given a socket, a Preview URL or an owner's link, so that a revocation finds those. */
export async function noteVisit(c: Context<InProject>): Promise<void> {
  const { caller, session } = c.var;
  if (!caller.credential || (await accountOf(c).noteVisit(caller.credential, c.req.param("id") ?? ""))) return;
  await session.disconnect(principalOf(caller));
  throw new ApiError("unauthorized", "This sign-in or key has just been revoked");
}

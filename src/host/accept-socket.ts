import { endOf } from "../auth/visitors.ts";
import { clientVersionOf } from "./client-bundle.ts";
import type { AppContext } from "./context.ts";
import { newVisit, passOf, visitOf } from "./identity.ts";
import { addressOf } from "./rate.ts";

/** Opens a visitor's socket. */
export async function acceptSocket(c: AppContext): Promise<Response> {
  const { app } = c.env;
  const visit = (await visitOf(c)) ?? newVisit();
  const { id: visitId, identity } = visit;
  const pass = passOf(c, visit);
  const expiresAt = pass === undefined ? endOf(visit) : await app.ownerPasses.expiryOf(pass);
  const loaded = c.req.query("build");
  const outdated = loaded !== undefined && loaded !== (clientVersionOf(app.build) ?? "");
  // A page connects even while it is signed out, to hear of new builds. Each call checks the sign-in again.
  if (app.build && loaded === undefined) app.capsule.checkSignIn(identity);
  const isPage = loaded !== undefined;
  const visitor = {
    identity,
    visitId,
    pass,
    expiresAt,
    address: addressOf(c.req.raw),
    principal: c.env.principal,
    isPage,
  };
  return app.sockets.accept(visitor, outdated);
}

import { type Context, Hono } from "hono";
import { readJson } from "../http/body.ts";
import { InviteBody } from "../protocol/accounts.ts";
import { held, type InProject, ownerOnly } from "./env.ts";

const membersOf = (c: Context<InProject>) => held(c, c.var.session.members());

/** Who shares a project. */
export const members = new Hono<InProject>()
  .get("/members", async (c) => c.json({ members: await membersOf(c).list() }))
  .delete(
    "/members/:member",
    // A member may leave.
    (c, next) => (c.req.param("member") === c.var.caller.id ? next() : ownerOnly(c, next)),
    async (c) => {
      await c.var.session.removeMember(c.req.param("member"));
      return c.body(null, 204);
    },
  )
  .get("/invites", ownerOnly, async (c) => c.json({ invites: await membersOf(c).invites() }))
  .post("/invites", ownerOnly, async (c) => {
    const { secret, ...invite } = await membersOf(c).invite((await readJson(c, InviteBody)).hours);
    return c.json({ ...invite, url: new URL(`/#invite=${c.req.param("id")}.${secret}`, c.req.url).href }, 201);
  })
  .delete("/invites/:invite", ownerOnly, async (c) => {
    await membersOf(c).withdraw(c.req.param("invite"));
    return c.body(null, 204);
  });

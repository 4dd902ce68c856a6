import type { Context } from "hono";
import * as z from "zod";
import { Invite, InviteBody, Member } from "../protocol/accounts.ts";
import { held, type InProject, ownerOnly } from "./env.ts";
import { route } from "./route.ts";

const membersOf = (c: Context<InProject>) => held(c, c.var.session.members());

/** Who shares a project. */
export const members = [
  route(
    "GET /v1/projects/{id}/members",
    { id: "listMembers", summary: "List the members, the owner first", reply: z.object({ members: z.array(Member) }) },
    async (c) => ({ members: await membersOf(c).list() }),
  ),
  route(
    "DELETE /v1/projects/{id}/members/{member}",
    { id: "removeMember", summary: "Remove a member, or leave" },
    (c, { params }) => {
      if (params.member !== c.var.caller.id) ownerOnly(c);
      return c.var.session.removeMember(params.member);
    },
  ),
  route(
    "GET /v1/projects/{id}/invites",
    {
      id: "listInvites",
      summary: "List the open invitations",
      guard: ownerOnly,
      reply: z.object({ invites: z.array(Invite) }),
    },
    async (c) => ({ invites: await membersOf(c).invites() }),
  ),
  route(
    "POST /v1/projects/{id}/invites",
    {
      id: "createInvite",
      summary: "Make an invitation for one person",
      guard: ownerOnly,
      body: InviteBody,
      status: 201,
      reply: Invite.extend({ url: z.string() }),
    },
    async (c, { params, body }) => {
      const { secret, ...invite } = await membersOf(c).invite(body.hours);
      return { ...invite, url: new URL(`/#invite=${params.id}.${secret}`, c.req.url).href };
    },
  ),
  route(
    "DELETE /v1/projects/{id}/invites/{invite}",
    { id: "withdrawInvite", summary: "Withdraw an invitation", guard: ownerOnly },
    (c, { params }) => membersOf(c).withdraw(params.invite),
  ),
];

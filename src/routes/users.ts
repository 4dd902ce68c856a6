import type { Context } from "hono";
import * as z from "zod";
import { APP_OWNER } from "../protocol/app.ts";
import { AppKind } from "../protocol/data.ts";
import {
  AppUser,
  Invitation,
  InvitationBody,
  IssuedCode,
  OwnerSignIn,
  UserChange,
  UsersPage,
  UsersQuery,
} from "../protocol/users.ts";
import { hostOf, type InProject, liveHostOf, ownerOnly } from "./env.ts";
import { route } from "./route.ts";

const params = { app: AppKind };

/** In a Preview, any member can be any test user, the owner too. */
function ownerOnlyIfLive(c: Context<InProject>): void {
  if (c.req.param("app") !== "preview") ownerOnly(c);
}

function guardOwnersAccount(c: Context<InProject>): void {
  if (c.req.param("user") === APP_OWNER.userId) ownerOnlyIfLive(c);
}

/** The accounts of a project's Preview, or of its live app. */
export const appUsers = [
  route(
    "GET /v1/projects/{id}/apps/{app}/users",
    { id: "listUsers", summary: "A page of its users", params, query: UsersQuery, reply: UsersPage },
    (c, { params, query }) => hostOf(c, params).users(query),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/users",
    {
      id: "inviteUser",
      summary: "Invite an address, with roles. Inviting it again ends the earlier code",
      params,
      body: InvitationBody,
      reply: Invitation,
    },
    (c, { params, body }) => hostOf(c, params).inviteUser(body),
  ),
  route(
    "PATCH /v1/projects/{id}/apps/{app}/users/{user}",
    {
      id: "changeUser",
      summary: "Give and take roles, or block or unblock",
      guard: guardOwnersAccount,
      params,
      body: UserChange,
      reply: AppUser,
    },
    (c, { params, body }) => hostOf(c, params).changeUser(params.user, body),
  ),
  route(
    "DELETE /v1/projects/{id}/apps/{app}/users/{user}",
    {
      id: "deleteUser",
      summary: "Delete an account, and run the app's `onAccountDelete`",
      guard: guardOwnersAccount,
      params,
      query: z.object({ keepRows: z.enum(["true", "false"]).optional().describe("Do not run `onAccountDelete`") }),
    },
    (c, { params, query }) => hostOf(c, params).deleteUser(params.user, query.keepRows === "true"),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/users/{user}/reset",
    {
      id: "resetUser",
      summary: "A code with which someone chooses this account's password",
      guard: ownerOnlyIfLive,
      params,
      reply: IssuedCode,
    },
    (c, { params }) => hostOf(c, params).resetUser(params.user),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/users/{user}/sign-out",
    { id: "signOutUser", summary: "End all of an account's sessions", guard: guardOwnersAccount, params },
    (c, { params }) => hostOf(c, params).signOutUser(params.user),
  ),
  route(
    "PUT /v1/projects/{id}/live/owner",
    {
      id: "setOwnerSignIn",
      summary: "Give the live app's owner an address, and a password, to sign in with",
      guard: ownerOnly,
      body: OwnerSignIn,
      reply: AppUser,
    },
    (c, { body }) => liveHostOf(c).setOwnerSignIn(body),
  ),
  route(
    "DELETE /v1/projects/{id}/live/owner",
    { id: "revokeOwnerSignIn", summary: "Take both away, and end the owner's sessions", guard: ownerOnly },
    (c) => liveHostOf(c).revokeOwnerSignIn(),
  ),
];

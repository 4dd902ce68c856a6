import * as z from "zod";
import { MAX_SEARCH_CHARACTERS } from "./limits.ts";
import { MAX_ROLES } from "./roles.ts";
import { PASSWORD_LENGTH } from "./sign-in.ts";

export const AppUser = z
  .object({
    id: z.string().describe("The app's `ctx.auth.userId`"),
    name: z.string(),
    email: z.string().optional(),
    isVerified: z.boolean().describe("Whether they have shown that the address is theirs"),
    cameByInvitation: z.boolean().describe("They have not, and had the code of an invitation to it"),
    hasPassword: z.boolean(),
    hasGoogle: z.boolean(),
    isTestUser: z.boolean().describe("One of those as whom Preview can be opened"),
    isOwner: z.boolean().describe("The app's owner, who has every role"),
    roles: z.array(z.string()),
    state: z.enum(["active", "invited", "blocked"]),
    joinedAt: z.string().describe("Or when they were invited"),
    seenAt: z.string().optional().describe("When they last came, to within an hour"),
  })
  .meta({ id: "AppUser" });
export type AppUser = z.infer<typeof AppUser>;

const AccountsSetup = z.object({
  keepsUsers: z.boolean().describe("False for a `lakebed/*` app"),
  hasPasswords: z.boolean().describe("The app has `auth: { email: true }`"),
  hasGoogle: z.boolean(),
  canMail: z.boolean(),
  roles: z.array(z.string()).describe("Those that the app declares"),
  deletesRows: z.boolean().describe("The app has `onAccountDelete`"),
});
export type AccountsSetup = z.infer<typeof AccountsSetup>;

export const UsersPage = z
  .object({
    users: z.array(AppUser).describe("Newest first"),
    next: z.string().nullable().describe("The `cursor` of the following page"),
    total: z.int().describe("Of all the app's users, whatever was searched for"),
    owner: AppUser.optional().describe("The owner's account, once it has an address"),
    setup: AccountsSetup.nullable().describe("`null` while the app is not being served"),
  })
  .meta({ id: "UsersPage" });
export type UsersPage = z.infer<typeof UsersPage>;

export const UsersQuery = z.object({
  search: z
    .string()
    .max(MAX_SEARCH_CHARACTERS)
    .optional()
    .describe("Words that the name, the address or the roles must hold, whatever their case and accents; or an id"),
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, "Give the `next` of the page before")
    .optional(),
  limit: z.coerce.number().int().min(1).max(100).default(50),
});
export type UsersQuery = z.infer<typeof UsersQuery>;

const email = z.string().max(320);
const roles = z.array(z.string().max(100)).max(MAX_ROLES.ofUser, `An account has at most ${MAX_ROLES.ofUser} roles`);

export const InvitationBody = z.object({ email, roles: roles.default([]) });
export type InvitationBody = z.infer<typeof InvitationBody>;

/** It names only what changes, so that two people's changes to one account both hold. */
export const UserChange = z.object({
  giveRoles: roles.default([]),
  takeRoles: roles.default([]),
  isBlocked: z.boolean().optional(),
});
export type UserChange = z.infer<typeof UserChange>;

export const IssuedCode = z
  .object({
    code: z.string().describe("It lets one person choose the account's password. No other reply holds it"),
    url: z.string().optional().describe("Opens the app's sign-in form with the code"),
    expiresAt: z.string(),
  })
  .meta({ id: "IssuedCode" });
export type IssuedCode = z.infer<typeof IssuedCode>;

export const Invitation = z.object({
  user: AppUser.describe("If the address had an account already, that has been given the roles"),
  issued: IssuedCode.optional().describe("For a new account, in an app that has passwords"),
  isMailed: z.boolean(),
});
export type Invitation = z.infer<typeof Invitation>;

export const OwnerSignIn = z.object({
  email: email.describe("Whoever proves this address, by an emailed code or at Google, is the app's owner"),
  password: z
    .string()
    .max(PASSWORD_LENGTH.max * 4)
    .optional()
    .describe("Without it, the same address keeps its password and a new one has none"),
});
export type OwnerSignIn = z.infer<typeof OwnerSignIn>;

/** The routes decide who may ask. */
export interface UsersApi {
  users(query: UsersQuery): Promise<UsersPage>;
  inviteUser(invitation: InvitationBody): Promise<Invitation>;
  changeUser(id: string, change: UserChange): Promise<AppUser>;
  resetUser(id: string): Promise<IssuedCode>;
  signOutUser(id: string): Promise<void>;
  deleteUser(id: string, keepRows: boolean): Promise<void>;
  setOwnerSignIn(signIn: OwnerSignIn): Promise<AppUser>;
  revokeOwnerSignIn(): Promise<void>;
}

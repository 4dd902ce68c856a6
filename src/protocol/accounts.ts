import * as z from "zod";

/** The account of whoever has the owner key. Every other account is `gh-<GitHub's id of the user>`. */
export const OWNER_ID = "owner";
export const OWNER: Person = { id: OWNER_ID, name: "Owner" };

export const GITHUB_CALLBACK_PATH = "/auth/github/callback";

export interface Person {
  id: string;
  name: string;
}

/** Who makes a request, and with what. */
export interface Caller extends Person {
  /** The id of their sign-in or API key. It is empty for the owner key. */
  credential: string;
  expiresAt: number;
  /** The operator's model key and Lakebed token serve them. */
  isTrusted: boolean;
}

/** A principal is an account, or one of its credentials. Sockets and Preview URLs name theirs, so that they end with it. */
export const principalOf = ({ id, credential }: Pick<Caller, "id" | "credential">): string =>
  credential ? `${id}/${credential}` : id;

/** Whether `principal` is `other`, or a credential of the account that `other` is. */
export const isUnder = (principal: string, other: string): boolean => `${principal}/`.startsWith(`${other}/`);

/** A cookie's value, or an API key. */
export function splitCredential(text: string): { accountId: string; secret: string } | undefined {
  const [, accountId, secret] = /^(owner|gh-\d{1,20})\.([0-9a-f]{64})$/.exec(text) ?? [];
  return accountId && secret ? { accountId, secret } : undefined;
}

/** `GET /v1/me` */
export interface Me {
  accountId: string;
  name: string;
}

/** `GET /v1/sign-in`, which needs no sign-in: the ways in besides the owner key. */
export interface SignInOptions {
  github: boolean;
}

/** Why a trip to GitHub came back with nothing. The page is told in `#github=<reason>`. */
export type OAuthFailure = "denied" | "expired" | "not_allowed" | "failed";

export type CredentialKind = "sign_in" | "api_key";

/** `GET /v1/me/sign-ins` gives `{ signIns }`, and `GET /v1/me/api-keys` gives `{ apiKeys }`. */
export interface Credential {
  id: string;
  /** A sign-in's browser, or a key's name. */
  label: string;
  createdAt: string;
  /** It made this request. */
  current: boolean;
}

export const ApiKeyBody = z.object({ name: z.string().trim().min(1).max(100) });

export const GitHubTokenBody = z.object({
  token: z
    .string()
    .trim()
    .regex(/^[!-~]{1,500}$/, "A token holds up to 500 ASCII characters and no spaces"),
});

/** A page of the builder to come back to. */
export const GitHubTripBody = z.object({
  next: z
    .string()
    .regex(/^\/(?:projects\/[\w/-]{1,200}|account)?$/, "Give a path of the builder's page")
    .default("/"),
});

/** `GET /v1/me/github`. No route gives the token back. */
export interface GitHubConnection {
  /** `null` when no token is kept. */
  login: string | null;
  /** The builder has an OAuth app. */
  oauth: boolean;
  /** Where to make a personal access token. */
  newTokenUrl: string;
}

export type Role = "owner" | "member";

/** `GET /v1/projects/:id/members` gives `{ members }`, the owner first. */
export interface Member extends Person {
  role: Role;
}

export const InviteBody = z.object({
  hours: z
    .number()
    .positive()
    .max(30 * 24)
    .default(7 * 24),
});

export interface Invite {
  id: string;
  expiresAt: string;
}

export const JoinBody = z.object({
  invite: z.string().regex(/^[0-9a-f]{20}\.[0-9a-f]{48}$/, "This is not a whole invitation. Copy all of its link"),
});

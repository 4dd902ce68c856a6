import * as z from "zod";

/** The account of whoever has the owner key. Every other account is `gh-<GitHub's id of the user>`. */
export const OWNER_ID = "owner";
export const OWNER: Person = { id: OWNER_ID, name: "Owner" };

export const GITHUB_CALLBACK_PATH = "/auth/github/callback";

export const Person = z.object({ id: z.string(), name: z.string() }).meta({ id: "Person" });
export type Person = z.infer<typeof Person>;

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

export const Me = z.object({ accountId: z.string(), name: z.string() }).meta({ id: "Me" });
export type Me = z.infer<typeof Me>;

/** The ways in besides the owner key. */
export const SignInOptions = z.object({ github: z.boolean() });
export type SignInOptions = z.infer<typeof SignInOptions>;

/** Why a trip to GitHub came back with nothing. The page is told in `#github=<reason>`. */
export type OAuthFailure = "denied" | "expired" | "not_allowed" | "failed";

export type CredentialKind = "sign_in" | "api_key";

/** A sign-in or an API key. */
export const Credential = z
  .object({
    id: z.string(),
    label: z.string().describe("A sign-in's browser, or a key's name"),
    createdAt: z.string(),
    current: z.boolean().describe("It made this request"),
  })
  .meta({ id: "Credential" });
export type Credential = z.infer<typeof Credential>;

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

/** No route gives the token back. */
export const GitHubConnection = z
  .object({
    login: z.string().nullable().describe("`null` when no token is kept"),
    oauth: z.boolean().describe("The builder has an OAuth app"),
    newTokenUrl: z.string().describe("Where to make a personal access token"),
  })
  .meta({ id: "GitHubConnection" });
export type GitHubConnection = z.infer<typeof GitHubConnection>;

export const Role = z.enum(["owner", "member"]).meta({ id: "Role" });
export type Role = z.infer<typeof Role>;

export const Member = Person.extend({ role: Role }).meta({ id: "Member" });
export type Member = z.infer<typeof Member>;

export const InviteBody = z.object({
  hours: z
    .number()
    .positive()
    .max(30 * 24)
    .default(7 * 24),
});

export const Invite = z.object({ id: z.string(), expiresAt: z.string() }).meta({ id: "Invite" });
export type Invite = z.infer<typeof Invite>;

export const JoinBody = z.object({
  invite: z.string().regex(/^[0-9a-f]{20}\.[0-9a-f]{48}$/, "This is not a whole invitation. Copy all of its link"),
});

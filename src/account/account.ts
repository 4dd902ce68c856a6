import { retryable } from "cloudflare:durable-objects";
import { DurableObject } from "cloudflare:workers";
import { admissionOf } from "../github/access.ts";
import { notConnected } from "../github/http.ts";
import type { Grant } from "../github/oauth.ts";
import { type GitHubUser, gitHubRest } from "../github/rest.ts";
import { sendGitRequest } from "../github/smart-http.ts";
import {
  type Caller,
  type Credential,
  type CredentialKind,
  OWNER,
  OWNER_ID,
  principalOf,
} from "../protocol/accounts.ts";
import type { ListedProject } from "../protocol/api.ts";
import { ApiError } from "../protocol/errors.ts";
import type { RepoPage, RepoSummary } from "../protocol/git.ts";
import type { AccountApi, GitRequest, SessionApi } from "../protocol/objects.ts";
import { readSettings } from "../protocol/settings.ts";
import { openSql } from "../storage/cloudflare.ts";
import { hasPart } from "../storage/sql.ts";
import { Credentials } from "./credentials.ts";
import { GitHubLink } from "./github-link.ts";
import { RunSlots } from "./run-slots.ts";
import { ACCOUNT_PART, migrateAccount } from "./schema.ts";

const APP_RUNS_PER_PAGE = 20;

interface AccountEnv {
  SESSIONS: { getByName(name: string): SessionApi };
}

/** One user: their sign-ins, their tokens, and the index of their projects. */
export class Account extends DurableObject<AccountEnv> implements AccountApi {
  readonly #id = this.ctx.id.name ?? "";
  readonly #sql = openSql(this.ctx.storage);
  readonly #settings = readSettings(this.env);
  readonly #credentials = new Credentials(this.#sql, this.#id === OWNER_ID ? (this.#settings.OWNER_KEY ?? "") : "");
  readonly #github = new GitHubLink(this.#sql, this.#settings);
  readonly #runSlots = new RunSlots(this.#sql, this.#settings.MAX_RUNS, (projectId) =>
    this.env.SESSIONS.getByName(projectId).isBusyFor(this.#id),
  );
  #exists = false;

  // What other requests ask on their way, and is safe to ask twice.
  static {
    const { authenticate, isValid, isTrusted, noteVisit, gitIdentity, unlistProject } = Account.prototype;
    retryable(authenticate, isValid, isTrusted, noteVisit, gitIdentity, unlistProject);
  }

  constructor(state: DurableObjectState, env: AccountEnv) {
    super(state, env);
    // An account that a stranger names stays empty.
    state.blockConcurrencyWhile(async () => {
      if (this.#id === OWNER_ID || (await hasPart(this.#sql, ACCOUNT_PART))) await this.#establish();
    });
  }

  async #establish(): Promise<void> {
    await migrateAccount(this.#sql);
    this.#exists = true;
  }

  /** The user, for as long as the settings let them in. */
  async #person(): Promise<Pick<Caller, "id" | "name" | "isTrusted"> | undefined> {
    if (this.#id === OWNER_ID) return { ...OWNER, isTrusted: true };
    const user = this.#exists ? await this.#github.user() : undefined;
    const admission = user && admissionOf(user.login, this.#settings);
    return admission ? { id: this.#id, name: user.login, isTrusted: admission === "named" } : undefined;
  }

  async isTrusted(): Promise<boolean> {
    return (await this.#person())?.isTrusted ?? false;
  }

  async authenticate(kind: CredentialKind, secret: string): Promise<Caller | undefined> {
    const person = await this.#person();
    const found = person && (await this.#credentials.find(kind, secret));
    return found && { ...person, credential: found.id, expiresAt: found.expiresAt };
  }

  async isValid(credential: string): Promise<boolean> {
    return (await this.#person()) !== undefined && this.#credentials.isValid(credential);
  }

  /** The owner key is no stored credential, but `holds` takes this id for as long as the key is the same. */
  idOfOwnerKey(): string {
    return this.#credentials.idOfBasis;
  }

  /** Gives a new credential's id, and its value for a cookie or a header. */
  async issue(kind: CredentialKind, label: string): Promise<{ id: string; key: string }> {
    const { id, secret } = await this.#credentials.issue(kind, label);
    return { id, key: `${this.#id}.${secret}` };
  }

  credentials(kind: CredentialKind, currentId: string): Promise<Credential[]> {
    return this.#credentials.list(kind, currentId);
  }

  /** Records that a credential has a socket, a Preview URL or an owner session in a project. False when it is revoked. */
  async noteVisit(credential: string, projectId: string): Promise<boolean> {
    await this.#credentials.noteVisit(credential, projectId);
    return this.isValid(credential);
  }

  async revoke(kind: CredentialKind, credential: string): Promise<void> {
    const principal = principalOf({ id: this.#id, credential });
    const visited = await this.#credentials.revoke(kind, credential);
    await Promise.all(visited.map((projectId) => this.env.SESSIONS.getByName(projectId).disconnect(principal)));
  }

  async connectGitHub(user: GitHubUser, grant: Grant): Promise<void> {
    if (this.#id !== OWNER_ID && this.#id !== `gh-${user.id}`)
      throw new ApiError("forbidden", `That token is ${user.login}'s. Give one of your own`);
    await this.#establish();
    await this.#github.connect(user, grant);
  }

  disconnectGitHub(): Promise<void> {
    return this.#github.disconnect();
  }

  async gitHubLogin(): Promise<string | null> {
    return ((await this.#github.isConnected()) && (await this.#github.user())?.login) || null;
  }

  async gitIdentity(): Promise<{ name: string; email: string }> {
    const user = await this.#github.user();
    if (!user) return { name: OWNER.name, email: "owner@capsule-builder.invalid" };
    // git's format cannot hold these characters in a name.
    const name = user.name?.replace(/[<>\p{Cc}]/gu, "").trim() || user.login;
    return { name, email: `${user.id}+${user.login}@users.noreply.github.com` };
  }

  #asGitHubUser<T>(work: (rest: ReturnType<typeof gitHubRest>) => Promise<T>): Promise<T> {
    return this.#github.withToken(async (token) => {
      if (!token) throw notConnected();
      return work(gitHubRest(this.#settings, token));
    });
  }

  gitHubRepos(search: string, page: number): Promise<RepoPage> {
    return this.#asGitHubUser((rest) => rest.repos(search, page));
  }

  findRepo(name: string): Promise<RepoSummary | undefined> {
    return this.#asGitHubUser(async (rest) => rest.findRepo(`${(await rest.user()).login}/${name}`));
  }

  createRepo(name: string, isPrivate: boolean): Promise<RepoSummary> {
    return this.#asGitHubUser((rest) => rest.createRepo(name, isPrivate));
  }

  sendGitRequest(request: GitRequest): Promise<Response> {
    return this.#github.withToken((token) => sendGitRequest(this.#settings, token, request));
  }

  async lakebedToken(): Promise<string | undefined> {
    return (await this.#sql.get<{ token: string }>("SELECT token FROM tokens WHERE service = 'lakebed'"))?.token;
  }

  setLakebedToken(token: string): Promise<void> {
    return this.#sql.run("REPLACE INTO tokens VALUES ('lakebed', ?)", token);
  }

  removeLakebedToken(): Promise<void> {
    return this.#sql.run("DELETE FROM tokens WHERE service = 'lakebed'");
  }

  claimRunSlot(projectId: string): Promise<void> {
    return this.#runSlots.claim(projectId);
  }

  /** Newest first. */
  projects(): Promise<ListedProject[]> {
    return this.#sql.all<ListedProject>("SELECT id, name, role FROM projects ORDER BY position DESC");
  }

  /** Adds a project to the index, or renames it there. Only a user's own projects count against the limit. */
  async listProject({ id, name, role }: ListedProject): Promise<void> {
    const limit = this.#settings.MAX_PROJECTS;
    const listed = await this.#sql.get(
      `INSERT INTO projects (id, name, role) SELECT ?1, ?2, ?3
       WHERE ?3 != 'owner' OR EXISTS (SELECT 1 FROM projects WHERE id = ?1)
         OR (SELECT count(*) FROM projects WHERE role = 'owner') < ?4
       ON CONFLICT (id) DO UPDATE SET name = ?2 RETURNING id`,
      ...[id, name, role, limit],
    );
    if (!listed)
      throw new ApiError("limit_reached", `One user has at most ${limit} projects (the MAX_PROJECTS setting)`);
  }

  markAppRun(projectId: string): Promise<void> {
    return this.#sql.run("UPDATE projects SET has_app_run = 1 WHERE id = ?", projectId);
  }

  /** A page of the projects that `POST /v1/apps` made, newest first. */
  async appRunProjects(before = Number.MAX_SAFE_INTEGER): Promise<{ ids: string[]; next: number | null }> {
    const rows = await this.#sql.all<{ id: string; position: number }>(
      "SELECT id, position FROM projects WHERE has_app_run AND position < ? ORDER BY position DESC LIMIT ?",
      ...[before, APP_RUNS_PER_PAGE + 1],
    );
    const page = rows.slice(0, APP_RUNS_PER_PAGE);
    return { ids: page.map(({ id }) => id), next: (rows.length > page.length && page.at(-1)?.position) || null };
  }

  async unlistProject(id: string): Promise<void> {
    await this.#sql.run("DELETE FROM projects WHERE id = ?", id);
    await this.#sql.run("DELETE FROM visits WHERE project = ?", id);
  }
}

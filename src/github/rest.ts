import * as z from "zod";
import { ApiError, isApiError } from "../protocol/errors.ts";
import type { RepoPage, RepoSummary } from "../protocol/git.ts";
import type { Settings } from "../protocol/settings.ts";
import { callGitHub, rateLimited, refusalText, tokenRefused, unexpected } from "./http.ts";

const PAGE_SIZE = 100;
/** GitHub cannot search a user's own list, so a search reads pages until it has enough matches, or has read enough. */
const ENOUGH_MATCHES = 20;
const MAX_PAGES_READ = 10;

const GitHubUser = z.object({ id: z.int().positive(), login: z.string(), name: z.string().nullable().default(null) });
/** A stored format. */
export type GitHubUser = z.infer<typeof GitHubUser>;

const Repo = z
  .object({
    full_name: z.string(),
    private: z.boolean(),
    description: z.string().nullable(),
    default_branch: z.string(),
  })
  .transform(
    ({ full_name, default_branch, ...rest }): RepoSummary => ({
      repo: full_name,
      defaultBranch: default_branch,
      ...rest,
    }),
  );

const Failure = z.object({
  message: z.string(),
  errors: z.array(z.object({ message: z.string().optional() })).default([]),
});

async function failureOf(response: Response, token: string | undefined): Promise<ApiError> {
  const { status, headers } = response;
  const { message = "", errors = [] } = Failure.safeParse(await response.json().catch(() => null)).data ?? {};
  const said = refusalText([message, ...errors.map((error) => error.message)].join(" "), token);
  if (status === 401) return tokenRefused();
  if (status === 429 || headers.get("x-ratelimit-remaining") === "0" || headers.has("retry-after"))
    return rateLimited();
  if (status === 404) return new ApiError("not_found", "GitHub has no such repository, or you have no access to it");
  if (status === 403) return new ApiError("forbidden", said);
  if (status === 422) return new ApiError("conflict", said);
  return unexpected(status);
}

/** GitHub's REST API, as one user or as nobody. */
export function gitHubRest(settings: Settings, token: string | undefined) {
  async function call<Schema extends z.ZodType>(schema: Schema, path: string, body?: object) {
    const response = await callGitHub(settings.GITHUB_API_ORIGIN + path, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: {
        accept: "application/vnd.github+json",
        "x-github-api-version": "2022-11-28",
        ...(body && { "content-type": "application/json" }),
        ...(token && { authorization: `Bearer ${token}` }),
      },
    });
    if (!response.ok) throw await failureOf(response, token);
    const parsed = schema.safeParse(await response.json().catch(() => null));
    if (!parsed.success) throw new ApiError("github_failed", "GitHub's reply was not what the builder expects");
    return { value: parsed.data, hasNext: /rel="next"/.test(response.headers.get("link") ?? "") };
  }

  return {
    user: async (): Promise<GitHubUser> => (await call(GitHubUser, "/user")).value,

    createRepo: async (name: string, isPrivate: boolean): Promise<RepoSummary> =>
      (await call(Repo, "/user/repos", { name, private: isPrivate, auto_init: false })).value,

    findRepo: (repo: string): Promise<RepoSummary | undefined> =>
      call(Repo, `/repos/${repo}`).then(
        // The name of a repository that was renamed is free again, although it redirects.
        ({ value }) => (value.repo.toLowerCase() === repo.toLowerCase() ? value : undefined),
        (error) => (isApiError(error) && error.code === "not_found" ? undefined : Promise.reject(error)),
      ),

    async repos(search: string, firstPage: number): Promise<RepoPage> {
      const repos: RepoSummary[] = [];
      for (let page = firstPage; ; page++) {
        const { value, hasNext } = await call(
          z.array(Repo),
          `/user/repos?per_page=${PAGE_SIZE}&sort=updated&page=${page}`,
        );
        repos.push(...value.filter(({ repo }) => repo.toLowerCase().includes(search.toLowerCase())));
        if (!hasNext || repos.length >= ENOUGH_MATCHES || page - firstPage + 1 === MAX_PAGES_READ)
          return { repos, next: hasNext ? page + 1 : null };
      }
    },
  };
}

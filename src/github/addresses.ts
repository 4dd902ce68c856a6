import { ApiError } from "../protocol/errors.ts";
import type { Settings } from "../protocol/settings.ts";

const REPO_PATH = /^\/?([a-z\d][\w-]{0,38}\/(?!\.{1,2}(?:\/|$))[\w.-]{1,100}?)(?:\.git)?(?:\/(.*))?$/i;

export const cloneUrl = (repo: string, settings: Settings): string => `${settings.GITHUB_ORIGIN}/${repo}.git`;

/** The repository that a URL of GitHub's is in, and the rest of its path. */
export function locateOnGitHub(url: string, settings: Settings): { repo: string; rest: string } | undefined {
  const parsed = URL.parse(url);
  const [, repo, rest = ""] = (parsed?.origin === settings.GITHUB_ORIGIN && REPO_PATH.exec(parsed.pathname)) || [];
  return repo ? { repo, rest } : undefined;
}

/**
 * Reads what a person pasted: `owner/name`, a page's URL, or an HTTPS or SSH clone URL. In `/tree/a/b` the branch may be
 * `a` or `a/b`, so `ref` is all of that.
 */
export function parseRepoAddress(pasted: string, settings: Settings): { repo: string; ref?: string } {
  const { host, origin } = new URL(settings.GITHUB_ORIGIN);
  const text = pasted.trim().replace(/^(?:\w+:\/\/)?(?:[^@/]*@)?(?:www\.)?/, "");
  const isOnHost = text.toLowerCase().startsWith(host) && /^[:/]/.test(text.slice(host.length));
  const found = locateOnGitHub(`${origin}/${isOnHost ? text.slice(host.length + 1) : text}`, settings);
  if (!found || (!isOnHost && found.rest !== ""))
    throw new ApiError("bad_request", `repo: Give owner/name, or the address of a repository on ${host}`);
  const ref = /^(?:tree|blob)\/(.+)/.exec(found.rest)?.[1];
  return {
    repo: found.repo,
    ref: ref && new URLSearchParams(`ref=${ref.replaceAll("+", "%2B")}`).get("ref")?.toString(),
  };
}

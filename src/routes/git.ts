import type { Context } from "hono";
import {
  BranchBody,
  BranchName,
  CommitBody,
  CommitPage,
  DeleteBranchQuery,
  DiffQuery,
  GitState,
  LogQuery,
  ResolveBody,
  SaveRepoBody,
} from "../protocol/git.ts";
import { FileDiffs } from "../protocol/versions.ts";
import { held, type InProject } from "./env.ts";
import { route } from "./route.ts";

const repoOf = (c: Context<InProject>) => held(c, c.var.session.repo());

/** A project's repository. Each change is made as the caller, and answers with the state that it leaves. */
export const git = [
  route("GET /v1/projects/{id}/git", { id: "getGitState", summary: "The repository's status", reply: GitState }, (c) =>
    repoOf(c).state(),
  ),
  route(
    "GET /v1/projects/{id}/git/diff",
    { id: "getGitDiff", summary: "Uncommitted changes, or a commit's", query: DiffQuery, reply: FileDiffs },
    async (c, { query }) => ({ files: await repoOf(c).diff(query.commit) }),
  ),
  route(
    "GET /v1/projects/{id}/git/log",
    { id: "listCommits", summary: "A page of commits", query: LogQuery, reply: CommitPage },
    (c, { query }) => repoOf(c).log(query.skip),
  ),
  route(
    "POST /v1/projects/{id}/git/save",
    {
      id: "saveToNewRepo",
      summary: "Commit, and push to a new repository",
      body: SaveRepoBody,
      status: 201,
      reply: GitState,
    },
    (c, { body }) => repoOf(c).saveToNewRepo(c.var.caller.id, body),
  ),
  route(
    "POST /v1/projects/{id}/git/commit",
    { id: "commit", summary: "Commit every change", body: CommitBody, reply: GitState },
    (c, { body }) => repoOf(c).commit(c.var.caller.id, body.message),
  ),
  route(
    "POST /v1/projects/{id}/git/push",
    { id: "push", summary: "Push the branch, never by force", reply: GitState },
    (c) => repoOf(c).push(c.var.caller.id),
  ),
  route("POST /v1/projects/{id}/git/fetch", { id: "fetchRemote", summary: "Fetch from GitHub", reply: GitState }, (c) =>
    repoOf(c).download(c.var.caller.id),
  ),
  route("POST /v1/projects/{id}/git/pull", { id: "pull", summary: "Fetch and merge", reply: GitState }, (c) =>
    repoOf(c).pull(c.var.caller.id),
  ),
  route(
    "POST /v1/projects/{id}/git/resolve",
    { id: "resolveConflict", summary: "Keep one side of a conflicted file", body: ResolveBody, reply: GitState },
    (c, { body }) => repoOf(c).resolve(c.var.caller.id, body.path, body.keep),
  ),
  route("POST /v1/projects/{id}/git/abort", { id: "abortMerge", summary: "Abort a merge", reply: GitState }, (c) =>
    repoOf(c).abort(c.var.caller.id),
  ),
  route(
    "POST /v1/projects/{id}/git/switch",
    { id: "switchBranch", summary: "Switch branch", body: BranchBody, reply: GitState },
    (c, { body }) => repoOf(c).switchTo(c.var.caller.id, body.name),
  ),
  route(
    "POST /v1/projects/{id}/git/branches",
    {
      id: "createBranch",
      summary: "Create a branch, and switch to it",
      body: BranchBody,
      status: 201,
      reply: GitState,
    },
    (c, { body }) => repoOf(c).createBranch(c.var.caller.id, body.name),
  ),
  route(
    "DELETE /v1/projects/{id}/git/branches/{branch}",
    {
      id: "deleteBranch",
      summary: "Delete a local branch",
      params: { branch: BranchName },
      query: DeleteBranchQuery,
      reply: GitState,
    },
    (c, { params, query }) => repoOf(c).deleteBranch(c.var.caller.id, params.branch, query.force),
  ),
];

import type { Context } from "hono";
import * as z from "zod";
import { parseRepoAddress } from "../github/addresses.ts";
import { checkLength } from "../http/streams.ts";
import { randomId } from "../lib/digest.ts";
import { JoinBody } from "../protocol/accounts.ts";
import { CreateProjectBody, ImportQuery, ListedProject, ProjectId, StarterInfo } from "../protocol/api.ts";
import { ApiError } from "../protocol/errors.ts";
import { RepoPage, RepoQuery } from "../protocol/git.ts";
import { MAX_ZIP_BYTES } from "../protocol/limits.ts";
import type { Contents } from "../session/contents.ts";
import type { ProjectFields } from "../session/project-record.ts";
import { accountOf, type SignedIn } from "./env.ts";
import { route, ZIP } from "./route.ts";

const DEFAULT_STARTER = "minimal";

const loadStarters = async () => (await import("../generated/starters.ts")).STARTERS;

type GivenFields = Pick<ProjectFields, "name"> & Partial<ProjectFields>;

export const newProjectFields = <E extends SignedIn>(c: Context<E>, given: GivenFields): ProjectFields => ({
  id: randomId(10),
  ownerId: c.var.caller.id,
  ownerName: c.var.caller.name,
  origin: new URL(c.req.url).origin,
  target: c.var.settings.DEPLOY_TARGET,
  allowedHosts: [],
  build: null,
  live: null,
  ...given,
});

/** Makes a project of the caller's, or nothing, and gives its id. */
export async function createProject<E extends SignedIn>(
  c: Context<E>,
  given: GivenFields,
  contents: Contents,
): Promise<string> {
  const fields = newProjectFields(c, given);
  await c.env.SESSIONS.getByName(fields.id).create(fields, contents);
  return fields.id;
}

export async function findStarter(id = DEFAULT_STARTER) {
  const starters = await loadStarters();
  const starter = starters.find((starter) => starter.id === id);
  if (!starter) throw new ApiError("bad_request", `starter: use one of ${starters.map(({ id }) => id).join(", ")}`);
  return starter;
}

export const projects = [
  route(
    "GET /v1/starters",
    { id: "listStarters", summary: "List the starters", reply: z.object({ starters: z.array(StarterInfo) }) },
    async () => {
      const listed = (await loadStarters()).filter(({ id }) => id !== DEFAULT_STARTER);
      return { starters: listed.map(({ isPortable: _, ...starter }) => starter) };
    },
  ),
  route(
    "GET /v1/github/repos",
    { id: "listGitHubRepos", summary: "A page of the caller's repositories", query: RepoQuery, reply: RepoPage },
    (c, { query }) => accountOf(c).gitHubRepos(query.q, query.page),
  ),
  route(
    "GET /v1/projects",
    {
      id: "listProjects",
      summary: "List the caller's projects, newest first",
      reply: z.object({ projects: z.array(ListedProject) }),
    },
    async (c) => ({ projects: await accountOf(c).projects() }),
  ),
  route(
    "POST /v1/projects",
    {
      id: "createProject",
      summary: "Make a project from a starter or a repository",
      body: CreateProjectBody,
      status: 201,
      reply: ProjectId,
    },
    async (c, { body }) => {
      if (body.repo !== undefined) {
        const { repo, ref } = parseRepoAddress(body.repo, c.var.settings);
        const name = body.name ?? repo.slice(repo.indexOf("/") + 1);
        return { id: await createProject(c, { name }, { kind: "repo", repo, branch: body.branch, ref }) };
      }
      const { id, title, isPortable } = await findStarter(body.starter);
      const target = isPortable ? c.var.settings.DEPLOY_TARGET : "builtin";
      return { id: await createProject(c, { name: body.name ?? title, target }, { kind: "starter", id }) };
    },
  ),
  route(
    "POST /v1/imports",
    {
      id: "importProject",
      summary: "Make a project from a zip",
      query: ImportQuery,
      body: ZIP,
      status: 201,
      reply: ProjectId,
    },
    async (c, { query }) => {
      checkLength(c.req.raw, MAX_ZIP_BYTES, "A zip");
      const zip = c.req.raw.body ?? new Blob().stream();
      return { id: await createProject(c, { name: query.name }, { kind: "zip", zip }) };
    },
  ),
  route(
    "POST /v1/join",
    { id: "joinProject", summary: "Accept an invitation", body: JoinBody, reply: ProjectId },
    async (c, { body }) => {
      const [id = "", secret = ""] = body.invite.split(".");
      await c.env.SESSIONS.getByName(id).join(c.var.caller, secret);
      return { id };
    },
  ),
];

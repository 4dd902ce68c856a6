import { type Context, Hono } from "hono";
import { parseRepoAddress } from "../github/addresses.ts";
import { readJson } from "../http/body.ts";
import { checkLength } from "../http/streams.ts";
import { randomId } from "../lib/digest.ts";
import { JoinBody } from "../protocol/accounts.ts";
import { CreateProjectBody, ImportQuery, type StarterInfo } from "../protocol/api.ts";
import { ApiError, parseInput } from "../protocol/errors.ts";
import { RepoQuery } from "../protocol/git.ts";
import { MAX_ZIP_BYTES } from "../protocol/limits.ts";
import type { Contents } from "../session/contents.ts";
import type { ProjectFields } from "../session/project-record.ts";
import { accountOf, type SignedIn } from "./env.ts";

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

export const projects = new Hono<SignedIn>()
  .get("/starters", async (c) => {
    const offered = (await loadStarters()).filter(({ id }) => id !== DEFAULT_STARTER);
    return c.json({ starters: offered.map(({ id, title, description }): StarterInfo => ({ id, title, description })) });
  })
  .get("/github/repos", async (c) => {
    const { q, page } = parseInput(RepoQuery, c.req.query());
    return c.json(await accountOf(c).gitHubRepos(q, page));
  })
  .get("/projects", async (c) => c.json({ projects: await accountOf(c).projects() }))
  .post("/projects", async (c) => {
    const body = await readJson(c, CreateProjectBody);
    if (body.repo !== undefined) {
      const { repo, ref } = parseRepoAddress(body.repo, c.var.settings);
      const name = body.name ?? repo.slice(repo.indexOf("/") + 1);
      return c.json({ id: await createProject(c, { name }, { kind: "repo", repo, branch: body.branch, ref }) }, 201);
    }
    const { title, files } = await findStarter(body.starter);
    return c.json({ id: await createProject(c, { name: body.name ?? title }, { kind: "files", files }) }, 201);
  })
  .post("/imports", async (c) => {
    const { name } = parseInput(ImportQuery, c.req.query());
    checkLength(c.req.raw, MAX_ZIP_BYTES, "A zip");
    const zip = c.req.raw.body ?? new Blob().stream();
    return c.json({ id: await createProject(c, { name }, { kind: "zip", zip }) }, 201);
  })
  .post("/join", async (c) => {
    const [id = "", secret = ""] = (await readJson(c, JoinBody)).invite.split(".");
    await c.env.SESSIONS.getByName(id).join(c.var.caller, secret);
    return c.json({ id });
  });

import { Hono } from "hono";
import { CreateProjectBody, type StarterInfo } from "../protocol/api.ts";
import { readJson } from "../protocol/body.ts";
import { randomId } from "../protocol/digest.ts";
import { ApiError } from "../protocol/errors.ts";
import type { SignedIn } from "./env.ts";

const DEFAULT_STARTER = "minimal";

const loadStarters = async () => (await import("../generated/starters.ts")).STARTERS;

export const projects = new Hono<SignedIn>()
  .get("/starters", async (c) => {
    const offered = (await loadStarters()).filter(({ id }) => id !== DEFAULT_STARTER);
    return c.json({ starters: offered.map(({ id, title, description }): StarterInfo => ({ id, title, description })) });
  })
  .get("/projects", async (c) => c.json({ projects: await c.env.ACCOUNTS.getByName(c.var.accountId).projects() }))
  .post("/projects", async (c) => {
    const body = await readJson(c, CreateProjectBody);
    const starters = await loadStarters();
    const starter = starters.find(({ id }) => id === (body.starter ?? DEFAULT_STARTER));
    if (!starter) throw new ApiError("bad_request", `starter: use one of ${starters.map(({ id }) => id).join(", ")}`);

    const { accountId, settings } = c.var;
    const summary = { id: randomId(10), name: body.name ?? starter.title };
    const account = c.env.ACCOUNTS.getByName(accountId);
    await account.addProject(summary, settings.MAX_PROJECTS);
    try {
      const origin = new URL(c.req.url).origin;
      const fields = { ...summary, ownerId: accountId, origin, target: settings.DEPLOY_TARGET };
      await c.env.SESSIONS.getByName(summary.id).create(
        { ...fields, allowedHosts: [], build: null, live: null },
        starter.files,
      );
    } catch (error) {
      await account.removeProject(summary.id);
      throw error;
    }
    return c.json({ id: summary.id }, 201);
  });

import { type Context, Hono } from "hono";
import { readJson } from "../http/body.ts";
import { parseInput } from "../protocol/errors.ts";
import {
  BranchBody,
  BranchName,
  CommitBody,
  DeleteBranchQuery,
  DiffQuery,
  LogQuery,
  ResolveBody,
  SaveRepoBody,
} from "../protocol/git.ts";
import { held, type InProject } from "./env.ts";

const repoOf = (c: Context<InProject>) => held(c, c.var.session.repo());

/** A project's repository. Each change is made as the caller, and answers with the state that it leaves. */
export const git = new Hono<InProject>()
  .get("/", async (c) => c.json(await repoOf(c).state()))
  .get("/diff", async (c) => c.json({ files: await repoOf(c).diff(parseInput(DiffQuery, c.req.query()).commit) }))
  .get("/log", async (c) => c.json(await repoOf(c).log(parseInput(LogQuery, c.req.query()).skip)))
  .post("/save", async (c) =>
    c.json(await repoOf(c).saveToNewRepo(c.var.caller.id, await readJson(c, SaveRepoBody)), 201),
  )
  .post("/commit", async (c) =>
    c.json(await repoOf(c).commit(c.var.caller.id, (await readJson(c, CommitBody)).message)),
  )
  .post("/push", async (c) => c.json(await repoOf(c).push(c.var.caller.id)))
  .post("/fetch", async (c) => c.json(await repoOf(c).download(c.var.caller.id)))
  .post("/pull", async (c) => c.json(await repoOf(c).pull(c.var.caller.id)))
  .post("/resolve", async (c) => {
    const { path, keep } = await readJson(c, ResolveBody);
    return c.json(await repoOf(c).resolve(c.var.caller.id, path, keep));
  })
  .post("/abort", async (c) => c.json(await repoOf(c).abort(c.var.caller.id)))
  .post("/switch", async (c) => c.json(await repoOf(c).switchTo(c.var.caller.id, (await readJson(c, BranchBody)).name)))
  .post("/branches", async (c) =>
    c.json(await repoOf(c).createBranch(c.var.caller.id, (await readJson(c, BranchBody)).name), 201),
  )
  .delete("/branches/:branch{.+}", async (c) => {
    const name = parseInput(BranchName, c.req.param("branch"));
    return c.json(
      await repoOf(c).deleteBranch(c.var.caller.id, name, parseInput(DeleteBranchQuery, c.req.query()).force),
    );
  });

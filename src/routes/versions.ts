import { type Context, Hono } from "hono";
import { readJson } from "../protocol/body.ts";
import { parseInput } from "../protocol/errors.ts";
import { NameVersionBody, RestoreBody, VersionDiffQuery } from "../protocol/versions.ts";
import { held, type InProject } from "./env.ts";
import { noteVisit } from "./visits.ts";

const historyOf = (c: Context<InProject>) => held(c, c.var.session.history());

export const versions = new Hono<InProject>()
  .get("/", async (c) => c.json({ versions: await historyOf(c).list() }))
  .post("/", async (c) => {
    const { name } = await readJson(c, NameVersionBody);
    return c.json(await historyOf(c).save(name), 201);
  })
  .patch("/:version", async (c) => {
    const { name } = await readJson(c, NameVersionBody);
    return c.json(await historyOf(c).rename(c.req.param("version"), name));
  })
  .get("/:version/diff", async (c) =>
    c.json({
      files: await historyOf(c).diff(c.req.param("version"), parseInput(VersionDiffQuery, c.req.query()).from),
    }),
  )
  .post("/:version/preview", async (c) => {
    const { data } = await readJson(c, RestoreBody);
    const previewUrl = await historyOf(c).preview(c.var.caller, c.req.param("version"), data);
    await noteVisit(c);
    return c.json({ previewUrl });
  })
  .post("/:version/restore", async (c) => {
    const { data } = await readJson(c, RestoreBody);
    return c.json(await historyOf(c).restore(c.req.param("version"), data), 201);
  });

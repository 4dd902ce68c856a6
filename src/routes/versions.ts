import { Hono } from "hono";
import { readJson } from "../protocol/body.ts";
import { parseInput } from "../protocol/errors.ts";
import { NameVersionBody, RestoreBody, VersionDiffQuery } from "../protocol/versions.ts";
import type { InProject } from "./env.ts";
import { noteVisit } from "./visits.ts";

export const versions = new Hono<InProject>()
  .get("/", async (c) => c.json({ versions: await c.var.session.history().list() }))
  .post("/", async (c) => {
    const { name } = await readJson(c, NameVersionBody);
    return c.json(await c.var.session.history().save(name), 201);
  })
  .patch("/:version", async (c) => {
    const { name } = await readJson(c, NameVersionBody);
    return c.json(await c.var.session.history().rename(c.req.param("version"), name));
  })
  .get("/:version/diff", async (c) =>
    c.json({
      files: await c.var.session
        .history()
        .diff(c.req.param("version"), parseInput(VersionDiffQuery, c.req.query()).from),
    }),
  )
  .post("/:version/preview", async (c) => {
    const { data } = await readJson(c, RestoreBody);
    const previewUrl = await c.var.session.history().preview(c.var.caller, c.req.param("version"), data);
    await noteVisit(c);
    return c.json({ previewUrl });
  })
  .post("/:version/restore", async (c) => {
    const { data } = await readJson(c, RestoreBody);
    return c.json(await c.var.session.history().restore(c.req.param("version"), data), 201);
  });

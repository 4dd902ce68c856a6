import { type Context, Hono } from "hono";
import { readJson } from "../http/body.ts";
import { parseInput } from "../protocol/errors.ts";
import {
  BookmarkBody,
  NameVersionBody,
  PreviewVersionBody,
  RestoreBody,
  VersionDiffQuery,
} from "../protocol/versions.ts";
import { held, type InProject } from "./env.ts";
import { noteVisit } from "./visits.ts";

const historyOf = (c: Context<InProject>) => held(c, c.var.session.history());

export const versions = new Hono<InProject>()
  .get("/", async (c) => c.json({ versions: await historyOf(c).list() }))
  .post("/", async (c) => {
    const { name } = await readJson(c, NameVersionBody);
    return c.json(await historyOf(c).save(name), 201);
  })
  .get("/undone", async (c) => c.json({ runIds: await historyOf(c).undoneRuns() }))
  .patch("/:version", async (c) => {
    const { name, currentData } = await readJson(c, BookmarkBody);
    return c.json(await historyOf(c).bookmark(c.req.param("version"), name, currentData));
  })
  .get("/:version/diff", async (c) =>
    c.json({
      files: await historyOf(c).diff(c.req.param("version"), parseInput(VersionDiffQuery, c.req.query())),
    }),
  )
  .get("/:version/undo", async (c) => c.json(await historyOf(c).undoEffects(c.req.param("version"))))
  .post("/:version/preview", async (c) => {
    const { data } = await readJson(c, PreviewVersionBody);
    const previewUrl = await historyOf(c).preview(c.var.caller, c.req.param("version"), data);
    await noteVisit(c);
    return c.json({ previewUrl });
  })
  .post("/:version/restore", async (c) =>
    c.json(await historyOf(c).restore(c.req.param("version"), await readJson(c, RestoreBody)), 201),
  );

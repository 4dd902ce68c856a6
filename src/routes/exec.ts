import { type Context, Hono } from "hono";
import { readJson } from "../http/body.ts";
import { ExecBody, ExecId } from "../protocol/api.ts";
import { parseInput } from "../protocol/errors.ts";
import type { InProject } from "./env.ts";

const idIn = (c: Context) => parseInput(ExecId, c.req.param("execId"));

/** A person's shell. */
export const exec = new Hono<InProject>()
  .post("/", async (c) => {
    const { command, id } = await readJson(c, ExecBody);
    return c.json(await c.var.session.exec(c.var.caller.id, command, id));
  })
  .get("/:execId", async (c) => c.json(await c.var.session.execResult(c.var.caller.id, idIn(c))))
  .post("/:execId/interrupt", async (c) => {
    await c.var.session.interruptExec(c.var.caller.id, idIn(c));
    return c.body(null, 204);
  });

import { type Context, Hono } from "hono";
import { readJson } from "../http/body.ts";
import { readCapped } from "../http/streams.ts";
import { ChatBody, ChatPageQuery, MessageBody, NewChatBody, ResumeBody } from "../protocol/api.ts";
import { IdempotencyKey } from "../protocol/app-runs.ts";
import { ApiError, parseInput } from "../protocol/errors.ts";
import { MAX_ATTACHMENT_BYTES } from "../protocol/limits.ts";
import { EditBody, StopBody } from "../protocol/queue.ts";
import { held, type InProject } from "./env.ts";

export function modelKeyOf(c: Context): string | undefined {
  const key = c.req.header("x-model-key")?.trim() || undefined;
  if (key === undefined || /^[!-~]{1,2000}$/.test(key)) return key;
  throw new ApiError("bad_request", "X-Model-Key: a key holds up to 2000 ASCII characters and no spaces");
}

const chatsOf = (c: Context<InProject>) => held(c, c.var.session.chats());

/** Messages, runs, chats and attachments of one project. */
export const chats = new Hono<InProject>()
  .post("/messages", async (c) => {
    const body = await readJson(c, MessageBody);
    const idempotencyKey = parseInput(IdempotencyKey, c.req.header("idempotency-key"));
    const runId = await chatsOf(c).send({ caller: c.var.caller, body, modelKey: modelKeyOf(c), idempotencyKey });
    return c.json({ runId }, 202);
  })
  .get("/runs/:runId", async (c) => c.json(await chatsOf(c).run(c.req.param("runId"))))
  .patch("/runs/:runId", async (c) => {
    const edit = await readJson(c, EditBody);
    return c.json(await chatsOf(c).edit(c.var.caller, c.req.param("runId"), edit, modelKeyOf(c)));
  })
  .post("/runs/:runId/stop", async (c) => {
    const { pauseQueue } = await readJson(c, StopBody);
    const runId = c.req.param("runId");
    return c.json(await (pauseQueue ? chatsOf(c).halt(runId) : chatsOf(c).stop(runId)));
  })
  .post("/runs/:runId/steer", async (c) => c.json(await chatsOf(c).steer(c.req.param("runId"))))
  .post("/runs/:runId/resume", async (c) => {
    const limits = await readJson(c, ResumeBody);
    return c.json(await chatsOf(c).resume(c.var.caller, c.req.param("runId"), limits, modelKeyOf(c)), 202);
  })
  .get("/usage", async (c) => c.json(await chatsOf(c).usage()))
  .get("/chats", async (c) => c.json({ chats: await chatsOf(c).list() }))
  .post("/chats", async (c) => {
    const { title = null } = await readJson(c, NewChatBody);
    return c.json(await chatsOf(c).create(title), 201);
  })
  .get("/chats/:chatId", async (c) => {
    const { before } = parseInput(ChatPageQuery, { before: c.req.query("before") || undefined });
    return c.json(await chatsOf(c).page(c.req.param("chatId"), before));
  })
  .patch("/chats/:chatId", async (c) => {
    const { title } = await readJson(c, ChatBody);
    return c.json(await chatsOf(c).rename(c.req.param("chatId"), title));
  })
  .post("/chats/:chatId/resume", async (c) => {
    await chatsOf(c).resumeQueue(c.var.caller, c.req.param("chatId"));
    return c.body(null, 204);
  })
  .delete("/chats/:chatId", async (c) => {
    await chatsOf(c).delete(c.req.param("chatId"));
    return c.body(null, 204);
  })
  .post("/attachments", async (c) => {
    const bytes = await readCapped(c.req.raw, MAX_ATTACHMENT_BYTES, "An attachment");
    return c.json(await chatsOf(c).attach(bytes), 201);
  })
  .get("/attachments/:attachmentId", async (c) => {
    const { bytes, contentType } = await chatsOf(c).attachment(c.req.param("attachmentId"));
    return c.body(bytes, 200, { "content-type": contentType });
  });

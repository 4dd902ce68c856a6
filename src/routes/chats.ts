import type { Context } from "hono";
import * as z from "zod";
import { readCapped } from "../http/streams.ts";
import { ChatBody, ChatPageQuery, MessageBody, NewChatBody, ResumeBody } from "../protocol/api.ts";
import { IdempotencyKey } from "../protocol/app-runs.ts";
import { Attachment, ChatPage, ChatSummary, Run, RunUsage } from "../protocol/chat.ts";
import { ApiError } from "../protocol/errors.ts";
import { AnswerBody } from "../protocol/forms.ts";
import { MAX_ATTACHMENT_BYTES } from "../protocol/limits.ts";
import { ModelKey } from "../protocol/models.ts";
import { EditBody, StopBody } from "../protocol/queue.ts";
import { held, type InProject } from "./env.ts";
import { BYTES, route } from "./route.ts";

const chatsOf = (c: Context<InProject>) => held(c, c.var.session.chats());

/** Messages, runs, chats and attachments of one project. */
export const chats = [
  route(
    "POST /v1/projects/{id}/messages",
    {
      id: "sendMessage",
      summary: "Send the agent a message",
      body: MessageBody,
      headers: { "Idempotency-Key": IdempotencyKey, "X-Model-Key": ModelKey },
      status: 202,
      reply: z.object({ runId: z.string() }),
    },
    async (c, { body, headers }) => {
      const { "Idempotency-Key": idempotencyKey, "X-Model-Key": modelKey } = headers;
      return { runId: await chatsOf(c).send({ caller: c.var.caller, body, modelKey, idempotencyKey }) };
    },
  ),
  route(
    "GET /v1/projects/{id}/runs/{runId}",
    { id: "getRun", summary: "A message's run", reply: Run },
    (c, { params }) => chatsOf(c).run(params.runId),
  ),
  route(
    "PATCH /v1/projects/{id}/runs/{runId}",
    {
      id: "editRun",
      summary: "Edit a queued message, or hold it for an edit",
      body: EditBody,
      headers: { "X-Model-Key": ModelKey },
      reply: Run,
    },
    (c, { params, body, headers }) => chatsOf(c).edit(c.var.caller, params.runId, body, headers["X-Model-Key"]),
  ),
  route(
    "POST /v1/projects/{id}/runs/{runId}/stop",
    { id: "stopRun", summary: "Stop a run", body: StopBody, reply: Run },
    (c, { params, body }) => (body.pauseQueue ? chatsOf(c).halt(params.runId) : chatsOf(c).stop(params.runId)),
  ),
  route(
    "POST /v1/projects/{id}/runs/{runId}/steer",
    { id: "steerRun", summary: "Have a queued message take over after the current step", reply: Run },
    (c, { params }) => chatsOf(c).steer(params.runId),
  ),
  route(
    "POST /v1/projects/{id}/runs/{runId}/resume",
    {
      id: "resumeRun",
      summary: "Resume a run, or give it its key",
      body: ResumeBody,
      headers: { "X-Model-Key": ModelKey },
      status: 202,
      reply: Run,
    },
    (c, { params, body, headers }) => chatsOf(c).resume(c.var.caller, params.runId, body, headers["X-Model-Key"]),
  ),
  route(
    "POST /v1/projects/{id}/runs/{runId}/answer",
    {
      id: "answerForm",
      summary: "Answer or skip the form that a run waits for",
      body: AnswerBody,
      headers: { "X-Model-Key": ModelKey },
      status: 202,
      reply: Run,
    },
    (c, { params, body, headers }) => chatsOf(c).answer(c.var.caller, params.runId, body, headers["X-Model-Key"]),
  ),
  route(
    "GET /v1/projects/{id}/usage",
    { id: "getUsage", summary: "The project's steps, tokens and cost", reply: RunUsage },
    (c) => chatsOf(c).usage(),
  ),

  route(
    "GET /v1/projects/{id}/chats",
    { id: "listChats", summary: "List the chats", reply: z.object({ chats: z.array(ChatSummary) }) },
    async (c) => ({ chats: await chatsOf(c).list() }),
  ),
  route(
    "POST /v1/projects/{id}/chats",
    { id: "createChat", summary: "Start a chat", body: NewChatBody, status: 201, reply: ChatSummary },
    (c, { body }) => chatsOf(c).create(body.title ?? null),
  ),
  route(
    "GET /v1/projects/{id}/chats/{chatId}",
    { id: "getChat", summary: "A page of a chat", query: ChatPageQuery, reply: ChatPage },
    (c, { params, query }) => chatsOf(c).page(params.chatId, query.before),
  ),
  route(
    "PATCH /v1/projects/{id}/chats/{chatId}",
    { id: "renameChat", summary: "Rename a chat", body: ChatBody, reply: ChatSummary },
    (c, { params, body }) => chatsOf(c).rename(params.chatId, body.title),
  ),
  route(
    "POST /v1/projects/{id}/chats/{chatId}/resume",
    { id: "resumeQueue", summary: "Go on with the messages that a Stop paused" },
    (c, { params }) => chatsOf(c).resumeQueue(c.var.caller, params.chatId),
  ),
  route("DELETE /v1/projects/{id}/chats/{chatId}", { id: "deleteChat", summary: "Delete a chat" }, (c, { params }) =>
    chatsOf(c).delete(params.chatId),
  ),

  route(
    "POST /v1/projects/{id}/attachments",
    { id: "createAttachment", summary: "Upload a picture for a message", body: BYTES, status: 201, reply: Attachment },
    async (c) => {
      const bytes = await readCapped(c.req.raw, MAX_ATTACHMENT_BYTES, "An attachment");
      return chatsOf(c).attach(bytes);
    },
  ),
  route(
    "GET /v1/projects/{id}/attachments/{attachmentId}",
    { id: "getAttachment", summary: "An attached picture", reply: { mediaType: "image/*" } },
    async (c, { params }) => {
      const { bytes, contentType } = await chatsOf(c).attachment(params.attachmentId);
      return c.body(bytes, 200, { "content-type": contentType });
    },
  ),
  route(
    "GET /v1/projects/{id}/screenshots/{screenshotId}",
    { id: "getScreenshot", summary: "A picture that the real browser took", reply: { mediaType: "image/jpeg" } },
    async (c, { params }) => {
      const bytes = await chatsOf(c).screenshot(params.screenshotId);
      if (!bytes) throw new ApiError("not_found", "There is no such screenshot. A project keeps only its newest");
      return c.body(bytes, 200, { "content-type": "image/jpeg" });
    },
  ),
];

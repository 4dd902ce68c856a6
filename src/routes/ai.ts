import type { Context } from "hono";
import { AiConnectionBody, AiStatus, AiTest } from "../protocol/ai.ts";
import { held, type InProject, ownerOnly } from "./env.ts";
import { route } from "./route.ts";

const aiOf = (c: Context<InProject>) => held(c, c.var.session.ai());

/** The model that a project's `ctx.ai` asks. */
export const aiConnection = [
  route(
    "GET /v1/projects/{id}/connections/ai",
    { id: "getAiConnection", summary: "The app's model, its limits and today's spend", reply: AiStatus },
    (c) => aiOf(c).status(),
  ),
  route(
    "PUT /v1/projects/{id}/connections/ai",
    {
      id: "setAiConnection",
      summary: "Set the app's model, its key or its limits",
      guard: ownerOnly,
      body: AiConnectionBody,
      reply: AiStatus,
    },
    (c, { body }) => aiOf(c).set(body),
  ),
  route(
    "DELETE /v1/projects/{id}/connections/ai",
    { id: "deleteAiConnection", summary: "Forget the app's model, key and limits", guard: ownerOnly },
    (c) => aiOf(c).remove(),
  ),
  route(
    "POST /v1/projects/{id}/connections/ai/test",
    { id: "testAiConnection", summary: "Make one small call of the app's model", guard: ownerOnly, reply: AiTest },
    (c) => aiOf(c).test(),
  ),
];

import type { MessageBody } from "../../protocol/api.ts";
import type { ModelChoice } from "../../protocol/models.ts";
import { api, failedWith } from "../lib/api.ts";
import { askForKey, keyFor } from "../models/keys.ts";
import { UnconfirmedSends } from "./unconfirmed-sends.ts";

const ARRIVED_BEFORE =
  "This message arrived the first time, with the model and pictures that it had then. Send it once more to run it twice.";

/** Makes a request that may call `model`. Gives `undefined` when the server wants a key and the person gives none. */
export async function withModelKey<Reply>(
  model: ModelChoice,
  send: (headers: { "X-Model-Key"?: string }) => Promise<Reply>,
): Promise<Reply | undefined> {
  try {
    return await send({ "X-Model-Key": keyFor(model) });
  } catch (error) {
    if (!failedWith(error, "model_key_required")) throw error;
    return (await askForKey(model)) ? withModelKey(model, send) : undefined;
  }
}

/**
 * Runs a message once, however often it is sent before a reply confirms it. It is known by `typed`, the part of its text
 * that outlasts a reload.
 */
export async function sendMessage(projectId: string, body: MessageBody, typed = body.text): Promise<boolean> {
  const unconfirmed = new UnconfirmedSends(projectId, body.chatId);
  const subject = body.replaces ?? typed;
  const earlierKey = unconfirmed.find(subject);
  const key = earlierKey ?? unconfirmed.add(subject);
  const send = (headers: object) =>
    api("POST /v1/projects/{id}/messages", {
      id: projectId,
      body: { ...body, forms: true },
      headers: { ...headers, "Idempotency-Key": key },
    });
  const reply = await withModelKey(body.model, send).catch((error) => {
    if (!earlierKey || !failedWith(error, "conflict")) throw error;
    unconfirmed.forget(key);
    throw body.replaces ? error : new Error(ARRIVED_BEFORE);
  });
  if (!reply) return false;
  const wasWithdrawn =
    earlierKey && (await api("GET /v1/projects/{id}/runs/{runId}", { id: projectId, runId: reply.runId })).withdrawn;
  unconfirmed.forget(key);
  return wasWithdrawn ? sendMessage(projectId, body, typed) : true;
}

/** Gives the ids that a message takes as its `attachments`. */
export function uploadPictures(projectId: string, pictures: Blob[]): Promise<string[]> {
  const upload = (body: Blob) => api("POST /v1/projects/{id}/attachments", { id: projectId, body });
  return Promise.all(pictures.map(async (picture) => (await upload(picture)).id));
}

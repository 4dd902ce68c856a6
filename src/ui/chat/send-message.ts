import type { MessageBody } from "../../protocol/api.ts";
import type { Attachment, Run } from "../../protocol/chat.ts";
import type { ModelChoice } from "../../protocol/models.ts";
import { api, failedWith } from "../lib/api.ts";
import { askForKey, keyFor } from "../models/keys.ts";
import { UnconfirmedSends } from "./unconfirmed-sends.ts";

const ARRIVED_BEFORE =
  "This message arrived the first time, with the model and pictures that it had then. Send it once more to run it twice.";

/** Posts to a route that may call `model`. Gives `undefined` when the server wants a key and the person gives none. */
export async function postWithKey<Reply>(
  path: string,
  model: ModelChoice,
  options: { body?: object; headers?: Record<string, string> } = {},
): Promise<Reply | undefined> {
  try {
    return await api<Reply>("POST", path, { ...options, modelKey: keyFor(model) });
  } catch (error) {
    if (!failedWith(error, "model_key_required")) throw error;
    return (await askForKey(model)) ? postWithKey(path, model, options) : undefined;
  }
}

/**
 * Runs a message once, however often it is sent before a reply confirms it. It is known by `typed`, the part of its text
 * that outlasts a reload.
 */
export async function sendMessage(projectId: string, body: MessageBody, typed = body.text): Promise<boolean> {
  const path = `/projects/${projectId}`;
  const unconfirmed = new UnconfirmedSends(projectId, body.chatId);
  const subject = body.replaces ?? typed;
  const earlierKey = unconfirmed.find(subject);
  const key = earlierKey ?? unconfirmed.add(subject);
  const request = { body, headers: { "idempotency-key": key } };
  const reply = await postWithKey<{ runId: string }>(`${path}/messages`, body.model, request).catch((error) => {
    if (!earlierKey || !failedWith(error, "conflict")) throw error;
    unconfirmed.forget(key);
    throw body.replaces ? error : new Error(ARRIVED_BEFORE);
  });
  if (!reply) return false;
  const wasWithdrawn = earlierKey && (await api<Run>("GET", `${path}/runs/${reply.runId}`)).withdrawn;
  unconfirmed.forget(key);
  return wasWithdrawn ? sendMessage(projectId, body, typed) : true;
}

/** Gives the ids that a message takes as its `attachments`. */
export function uploadPictures(projectId: string, pictures: Blob[]): Promise<string[]> {
  const upload = (body: Blob) => api<Attachment>("POST", `/projects/${projectId}/attachments`, { body });
  return Promise.all(pictures.map(async (picture) => (await upload(picture)).id));
}

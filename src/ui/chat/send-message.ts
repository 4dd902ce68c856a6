import type { MessageBody } from "../../protocol/api.ts";
import type { Attachment } from "../../protocol/chat.ts";
import type { ModelChoice } from "../../protocol/models.ts";
import { api, failedWith } from "../lib/api.ts";
import { askForKey, keyFor } from "../models/keys.ts";

/** Posts to a route that may call `model`. Resolves false when the server wants a key and the person gives none. */
export async function postWithKey(path: string, model: ModelChoice, body?: object): Promise<boolean> {
  try {
    await api("POST", path, { body, modelKey: keyFor(model) });
    return true;
  } catch (error) {
    if (!failedWith(error, "model_key_required")) throw error;
    return (await askForKey(model)) && postWithKey(path, model, body);
  }
}

export const sendMessage = (projectId: string, body: MessageBody): Promise<boolean> =>
  postWithKey(`/projects/${projectId}/messages`, body.model, body);

/** Gives the ids that a message takes as its `attachments`. */
export function uploadPictures(projectId: string, pictures: Blob[]): Promise<string[]> {
  const upload = (body: Blob) => api<Attachment>("POST", `/projects/${projectId}/attachments`, { body });
  return Promise.all(pictures.map(async (picture) => (await upload(picture)).id));
}

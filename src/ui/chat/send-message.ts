import type { MessageBody } from "../../protocol/api.ts";
import { api, failedWith } from "../lib/api.ts";
import { askForKey, keyFor } from "../models/keys.ts";

/** Resolves false when the server wants a key and the person gives none. */
export async function sendMessage(projectId: string, body: MessageBody): Promise<boolean> {
  try {
    await api("POST", `/projects/${projectId}/messages`, { body, modelKey: keyFor(body.model) });
    return true;
  } catch (error) {
    if (!failedWith(error, "model_key_required")) throw error;
    return (await askForKey(body.model)) && sendMessage(projectId, body);
  }
}

import { type ChatPage, MAIN_CHAT } from "../../protocol/chat.ts";
import type { ModelChoice } from "../../protocol/models.ts";
import { sendMessage, uploadPictures } from "../chat/send-message.ts";
import { api, failedWith } from "../lib/api.ts";
import { storedForUser } from "../lib/stored.ts";
import { projectNameFor } from "./project-name.ts";

/** A project that was made for `text`, which no reply has shown to have arrived. Only that same text goes to it. */
const unsettled = storedForUser<{ id: string; text: string } | null>("first-message:v1", null);

const hasMessage = async (id: string) =>
  (await api<ChatPage>("GET", `/projects/${id}/chats/${MAIN_CHAT}`)).runs.length > 0;

/** After a send that did not succeed. Resolves true when only its reply was lost, and otherwise removes the project. */
async function settle(id: string): Promise<boolean> {
  try {
    const hasArrived = await hasMessage(id);
    if (!hasArrived) await api("DELETE", `/projects/${id}`);
    unsettled.value = null;
    return hasArrived;
  } catch {
    // The builder is out of reach, so the project waits for the next try.
    return false;
  }
}

/** Makes a project with its first message and gives its id, or makes none. `undefined` when the person backs out. */
export async function startProject(text: string, pictures: Blob[], model: ModelChoice): Promise<string | undefined> {
  const earlier = unsettled.value?.text === text ? unsettled.value : undefined;
  const { id } = earlier ?? (await api<{ id: string }>("POST", "/projects", { body: { name: projectNameFor(text) } }));
  unsettled.value = { id, text };
  try {
    if (await sendMessage(id, { text, model, attachments: await uploadPictures(id, pictures) })) {
      unsettled.value = null;
      return id;
    }
  } catch (error) {
    if (earlier && failedWith(error, "not_found")) {
      unsettled.value = null;
      return startProject(text, pictures, model);
    }
    // Anyone may have worked in an earlier project since it was made, so that one is never removed.
    if (!earlier && (await settle(id))) return id;
    throw error;
  }
  if (!earlier) await settle(id);
  return undefined;
}

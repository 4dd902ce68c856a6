import { type ChatPage, MAIN_CHAT } from "../../protocol/chat.ts";
import type { ModelChoice } from "../../protocol/models.ts";
import { sendMessage, uploadPictures } from "../chat/send-message.ts";
import { api, failedWith } from "../lib/api.ts";
import { projectNameFor } from "./project-name.ts";

/** A project that was made for `text` just before the builder went out of reach. Only that same text goes to it. */
let unsettled: { id: string; text: string } | undefined;

const hasMessage = async (id: string) =>
  (await api<ChatPage>("GET", `/projects/${id}/chats/${MAIN_CHAT}`)).runs.length > 0;

/** After a send that did not succeed. Resolves true when only its reply was lost, and otherwise removes the project. */
async function settle(id: string, text: string): Promise<boolean> {
  try {
    if (await hasMessage(id)) return true;
    await api("DELETE", `/projects/${id}`);
  } catch {
    unsettled = { id, text };
  }
  return false;
}

/** Makes a project with its first message and gives its id, or makes none. `undefined` when the person backs out. */
export async function startProject(text: string, pictures: Blob[], model: ModelChoice): Promise<string | undefined> {
  const earlier = unsettled?.text === text ? unsettled : undefined;
  unsettled = undefined;
  const { id } = earlier ?? (await api<{ id: string }>("POST", "/projects", { body: { name: projectNameFor(text) } }));
  try {
    if (await sendMessage(id, { text, model, attachments: await uploadPictures(id, pictures) })) return id;
  } catch (error) {
    // Anyone may have worked in an earlier project since it was made, so that one is never removed.
    if (earlier && failedWith(error, "unreachable")) unsettled = earlier;
    if (!earlier && (await settle(id, text))) return id;
    throw error;
  }
  if (!earlier) await settle(id, text);
  return undefined;
}

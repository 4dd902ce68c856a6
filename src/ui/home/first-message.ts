import { MAIN_CHAT } from "../../protocol/chat-rules.ts";
import type { ModelChoice } from "../../protocol/models.ts";
import { storedDraft } from "../chat/drafts.ts";
import type { Cleaned } from "../chat/key-offer.tsx";
import { sendMessage, uploadPictures } from "../chat/send-message.ts";
import { UnconfirmedSends } from "../chat/unconfirmed-sends.ts";
import { api, failedWith } from "../lib/api.ts";
import { storedForUser } from "../lib/stored.ts";
import { deleteProject } from "./project-actions.tsx";
import { projectNameFor } from "./project-name.ts";

export const firstDraft = storedDraft("draft:home");

/** A project that was made for `text`, which no reply has shown to have arrived. Only that same text goes to it. */
const unsettled = storedForUser<{ id: string; text: string } | null>("first-message:v1", null);

// Once the box has been emptied, the same words ask for a new project.
firstDraft.subscribe((text) => {
  if (text === "") unsettled.value = null;
});

async function hasArrived(id: string, text: string): Promise<boolean> {
  const { runs } = await api("GET /v1/projects/{id}/chats/{chatId}", { id, chatId: MAIN_CHAT });
  return runs.some((run) => run.text === text);
}

function confirm(id: string): string {
  unsettled.value = null;
  new UnconfirmedSends(id).forgetAll();
  return id;
}

/** After a send that did not succeed. Resolves true when only its reply was lost, and otherwise removes the project. */
async function settle(id: string, text: string): Promise<boolean> {
  try {
    if (await hasArrived(id, text)) return true;
    await deleteProject(id);
    unsettled.value = null;
  } catch {
    // The builder is out of reach, so the project waits for the next try.
  }
  return false;
}

async function send(id: string, { text, saveKeys }: Cleaned, pictures: Blob[], model: ModelChoice): Promise<boolean> {
  await saveKeys(id);
  return sendMessage(id, { text, model, attachments: await uploadPictures(id, pictures) });
}

/** Makes a project with its first message and gives its id, or makes none. `undefined` when the person backs out. */
export async function startProject(
  message: Cleaned,
  pictures: Blob[],
  model: ModelChoice,
): Promise<string | undefined> {
  const { text } = message;
  if (unsettled.value?.text === text) {
    // Anyone may have worked in this project since it was made, so it is never removed.
    const { id } = unsettled.value;
    try {
      return (await hasArrived(id, text)) || (await send(id, message, pictures, model)) ? confirm(id) : undefined;
    } catch (error) {
      if (!failedWith(error, "not_found")) throw error;
    }
  }

  const { id } = await api("POST /v1/projects", { body: { name: projectNameFor(text) } });
  unsettled.value = { id, text };
  try {
    if (await send(id, message, pictures, model)) return confirm(id);
  } catch (error) {
    if (await settle(id, text)) return confirm(id);
    throw error;
  }
  await settle(id, text);
  return undefined;
}

import { batch, type Signal } from "@preact/signals";
import type { Run } from "../../protocol/chat.ts";
import type { EditBody } from "../../protocol/queue.ts";
import { api } from "../lib/api.ts";
import { storedForUser } from "../lib/stored.ts";
import { keyFor } from "../models/keys.ts";
import { storedDraft } from "./drafts.ts";

/** The edit of a chat's queued message. It has the composer meanwhile, and outlasts a reload as a draft does. */
export class MessageEdit {
  /** Empty while nothing is being edited. */
  readonly runId: Signal<string>;
  readonly draft: Signal<string>;
  readonly #chatDraft: Signal<string>;
  readonly #projectId: string;

  constructor(projectId: string, draftName: string, chatDraft: Signal<string>) {
    this.runId = storedForUser(`${draftName}:edit:v1:run`, "");
    this.draft = storedDraft(`${draftName}:edit:v1:text`);
    this.#chatDraft = chatDraft;
    this.#projectId = projectId;
  }

  #patch(run: Run, body: Partial<EditBody>): Promise<Run> {
    const headers = { "X-Model-Key": keyFor(run.model) };
    return api("PATCH /v1/projects/{id}/runs/{runId}", { id: this.#projectId, runId: run.id, body, headers });
  }

  async begin(run: Run): Promise<void> {
    const { id, text } = await this.#patch(run, { editing: true });
    batch(() => {
      this.draft.value = text;
      this.runId.value = id;
    });
  }

  async save(run: Run, text: string, addedPictures: string[]): Promise<true> {
    await this.#patch(run, { text, attachments: [...new Set([...run.attachments, ...addedPictures])] });
    if (this.runId.value === run.id) this.#end(text);
    return true;
  }

  /** Lets the message go on unchanged. */
  async discard(run: Run): Promise<void> {
    await this.#patch(run, { editing: false });
    if (this.runId.value === run.id) this.#end(this.draft.value);
  }

  /** Ends the edit if its message has left the queue. */
  follow(runs: ReadonlyMap<string, Run>): void {
    const run = runs.get(this.runId.value);
    if (this.runId.value && run?.status !== "queued") this.#end(run?.text ?? "");
  }

  /** Words that are not in `settled` move to the chat's own draft. */
  #end(settled: string): void {
    const text = this.draft.value;
    this.runId.value = "";
    this.draft.value = "";
    if (!settled.includes(text.trim()))
      this.#chatDraft.value = [text, this.#chatDraft.value].filter(Boolean).join("\n\n");
  }
}

import { batch, computed, type Signal, signal } from "@preact/signals";
import type { ChatItem, ChatPage, Run } from "../../protocol/chat.ts";
import { isUnfinished, MAIN_CHAT, withoutHeld } from "../../protocol/chat-rules.ts";
import type { AnswerBody } from "../../protocol/forms.ts";
import { api, urlOf } from "../lib/api.ts";
import { Task } from "../lib/task.ts";
import { readyModel } from "../models/ready-model.ts";
import { storedDraft } from "./drafts.ts";
import { MessageEdit } from "./message-edit.ts";
import { sendMessage, withModelKey } from "./send-message.ts";
import { UnconfirmedSends } from "./unconfirmed-sends.ts";

/** The server keeps runs in this order: those that have started, those that steer, then the rest of the queue. */
const rankOf = ({ status, steer }: Run) => (status !== "queued" ? 0 : steer ? 1 : 2);

const byId = (runs: Run[]) => runs.map((run) => [run.id, run] as const);

const draftNameOf = (projectId: string, chatId: string) =>
  chatId === MAIN_CHAT ? `draft:${projectId}` : `draft:${projectId}:${chatId}`;

interface SendOptions {
  /** The run whose message this is, sent again. */
  replaces?: string;
  /** The text as it stands in the composer, when more was added to it. */
  typed?: string;
}

/** One chat as the socket tells it, and what a person can do to it. */
export class ChatStore {
  readonly id: string;
  readonly draft: Signal<string>;
  readonly loaded = signal(false);
  /** Each item is a signal of its own, so that a streamed word renders one item and not the list. */
  readonly items = signal<Signal<ChatItem>[]>([]);
  readonly runs = signal<ReadonlyMap<string, Run>>(new Map());
  readonly before = signal<string | null>(null);
  /** In the order in which they will run. */
  readonly unfinished = computed(() =>
    [...this.runs.value.values()].filter(isUnfinished).sort((a, b) => Number(!!a.paused) - Number(!!b.paused)),
  );
  /** The run that is under way, or else the first that will start by itself. */
  readonly activeRun = computed((): Run | undefined => withoutHeld(this.unfinished.value)[0]);
  readonly waitingRun = computed((): Run | undefined => this.unfinished.value.find(({ form }) => form));
  readonly edit: MessageEdit;
  /** Requests from buttons such as Fix and Retry, whose failure shows above the composer. */
  readonly asking = new Task();
  readonly projectId: string;

  constructor(projectId: string, id: string) {
    this.id = id;
    const draftName = draftNameOf(projectId, id);
    this.draft = storedDraft(draftName);
    this.projectId = projectId;
    this.edit = new MessageEdit(projectId, draftName, this.draft);
  }

  replace({ items, runs, before }: ChatPage): void {
    batch(() => {
      this.items.value = items.map((item) => signal(item));
      this.runs.value = new Map(byId(runs));
      this.before.value = before;
      this.loaded.value = true;
      this.edit.follow(this.runs.value);
    });
  }

  applyItems(items: ChatItem[], removed: string[]): void {
    const held = this.items.value;
    const kept = held.filter((slot) => !removed.includes(slot.peek().id));
    const added: Signal<ChatItem>[] = [];
    batch(() => {
      for (const item of items) {
        const slot = kept.findLast((slot) => slot.peek().id === item.id);
        if (slot) slot.value = item;
        else added.push(signal(item));
      }
      if (added.length > 0 || kept.length < held.length) this.items.value = [...kept, ...added];
    });
  }

  applyRun(run: Run): void {
    if (run.chatId !== this.id) return;
    const runs = [...new Map(this.runs.value).set(run.id, run).values()];
    this.runs.value = new Map(byId(runs.sort((a, b) => rankOf(a) - rankOf(b))));
    if (run.id === this.edit.runId.value) this.edit.follow(this.runs.value);
  }

  /** For a chat that has been deleted. What was typed in it and not sent goes to the main chat's draft. */
  leave(): void {
    if (this.id === MAIN_CHAT) return;
    this.edit.follow(new Map());
    const main = storedDraft(draftNameOf(this.projectId, MAIN_CHAT));
    main.value = [main.value, this.draft.value].filter(Boolean).join("\n\n");
    this.draft.value = "";
    new UnconfirmedSends(this.projectId, this.id).forgetAll();
  }

  async loadEarlier(): Promise<void> {
    const cursor = this.before.value;
    if (cursor === null) return;
    const page = { id: this.projectId, chatId: this.id, query: { before: cursor } };
    const { items, runs, before } = await api("GET /v1/projects/{id}/chats/{chatId}", page);
    // A reconnection may have replaced the chat meanwhile.
    if (this.before.value !== cursor) return;
    batch(() => {
      this.items.value = [...items.map((item) => signal(item)), ...this.items.value];
      this.runs.value = new Map([...byId(runs), ...this.runs.value]);
      this.before.value = before;
    });
  }

  /** Resolves false when the person backs out of giving a key. */
  readonly send = async (text: string, attachments: string[] = [], options: SendOptions = {}): Promise<boolean> => {
    const { replaces, typed } = options;
    const model = await readyModel();
    if (!model) return false;
    return sendMessage(this.projectId, { text, model, attachments, chatId: this.id, replaces }, typed);
  };

  /** Halts all work, and keeps the queue. */
  stop(run: Run): Promise<Run> {
    return api("POST /v1/projects/{id}/runs/{runId}/stop", {
      id: this.projectId,
      runId: run.id,
      body: { pauseQueue: true },
    });
  }

  /** Takes one message out of the queue. */
  cancel(run: Run): Promise<Run> {
    return api("POST /v1/projects/{id}/runs/{runId}/stop", { id: this.projectId, runId: run.id });
  }

  resumeQueue(): Promise<void> {
    return api("POST /v1/projects/{id}/chats/{chatId}/resume", { id: this.projectId, chatId: this.id });
  }

  steer(run: Run): Promise<Run> {
    return api("POST /v1/projects/{id}/runs/{runId}/steer", { id: this.projectId, runId: run.id });
  }

  readonly pictureUrl = (attachmentId: string): string =>
    urlOf("GET /v1/projects/{id}/attachments/{attachmentId}", { id: this.projectId, attachmentId });

  answer(run: Run, body: Partial<AnswerBody> & { formId: string }): Promise<Run | undefined> {
    return withModelKey(run.model, (headers) =>
      api("POST /v1/projects/{id}/runs/{runId}/answer", { id: this.projectId, runId: run.id, body, headers }),
    );
  }

  resume(run: Run): Promise<Run | undefined> {
    return withModelKey(run.model, (headers) =>
      api("POST /v1/projects/{id}/runs/{runId}/resume", { id: this.projectId, runId: run.id, headers }),
    );
  }
}

import { batch, computed, type Signal, signal } from "@preact/signals";
import { type ChatItem, type ChatPage, MAIN_CHAT, type Run } from "../../protocol/chat.ts";
import { api } from "../lib/api.ts";
import { storedForUser } from "../lib/stored.ts";
import { Task } from "../lib/task.ts";
import { readyModel } from "../models/ready-model.ts";
import { postWithKey, sendMessage } from "./send-message.ts";

export const isActive = ({ status }: Run): boolean => ["queued", "running", "needs_key"].includes(status);

const byId = (runs: Run[]) => runs.map((run) => [run.id, run] as const);

/** One chat as the socket tells it, and what a person can do to it. */
export class ChatStore {
  readonly id: string;
  readonly draft: Signal<string>;
  readonly loaded = signal(false);
  /** Each item is a signal of its own, so that a streamed word renders one item and not the list. */
  readonly items = signal<Signal<ChatItem>[]>([]);
  readonly runs = signal<ReadonlyMap<string, Run>>(new Map());
  readonly before = signal<string | null>(null);
  readonly activeRun = computed(() => {
    const active = [...this.runs.value.values()].filter(isActive);
    return active.find(({ status }) => status !== "queued") ?? active[0];
  });
  /** Requests from buttons such as Fix and Retry, whose failure shows above the composer. */
  readonly asking = new Task();
  readonly #projectId: string;
  readonly #projectPath: string;

  constructor(projectId: string, id: string) {
    this.id = id;
    this.draft = storedForUser(id === MAIN_CHAT ? `draft:${projectId}` : `draft:${projectId}:${id}`, "");
    this.#projectId = projectId;
    this.#projectPath = `/projects/${projectId}`;
  }

  replace({ items, runs, before }: ChatPage): void {
    batch(() => {
      this.items.value = items.map((item) => signal(item));
      this.runs.value = new Map(byId(runs));
      this.before.value = before;
      this.loaded.value = true;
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
    if (run.chatId === this.id) this.runs.value = new Map(this.runs.value).set(run.id, run);
  }

  async loadEarlier(): Promise<void> {
    const cursor = this.before.value;
    if (cursor === null) return;
    const path = `${this.#projectPath}/chats/${this.id}?before=${encodeURIComponent(cursor)}`;
    const { items, runs, before } = await api<ChatPage>("GET", path);
    // A reconnection may have replaced the chat meanwhile.
    if (this.before.value !== cursor) return;
    batch(() => {
      this.items.value = [...items.map((item) => signal(item)), ...this.items.value];
      this.runs.value = new Map([...byId(runs), ...this.runs.value]);
      this.before.value = before;
    });
  }

  /** Resolves false when the person backs out of giving a key. */
  readonly send = async (text: string, attachments: string[] = []): Promise<boolean> => {
    const model = await readyModel();
    return model !== undefined && sendMessage(this.#projectId, { text, model, attachments, chatId: this.id });
  };

  stop(run: Run): Promise<void> {
    return api("POST", `${this.#projectPath}/runs/${run.id}/stop`);
  }

  /** Takes a queued message back into the composer. */
  async edit(run: Run): Promise<void> {
    await this.stop(run);
    this.draft.value = [run.text, this.draft.value].filter(Boolean).join("\n\n");
  }

  steer(run: Run): Promise<void> {
    return api("POST", `${this.#projectPath}/runs/${run.id}/steer`);
  }

  readonly pictureUrl = (id: string): string => `/v1${this.#projectPath}/attachments/${id}`;

  resume(run: Run): Promise<boolean> {
    return postWithKey(`${this.#projectPath}/runs/${run.id}/resume`, run.model);
  }
}

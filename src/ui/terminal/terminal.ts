import { computed, signal } from "@preact/signals";
import type { ExecResult } from "../../protocol/api.ts";
import { api, failedWith, messageOf } from "../lib/api.ts";
import { newId } from "../lib/new-id.ts";
import { storedForUser } from "../lib/stored.ts";
import { Task } from "../lib/task.ts";
import type { ProjectStore } from "../project/project-store.ts";
import { type Started, startedInTab } from "./started.ts";

const KEPT_COMMANDS = 200;

/** One with neither `result` nor `problem` is running. */
export interface Entry extends Started {
  result?: ExecResult;
  /** Why there is no result. */
  problem?: string;
  isStopping?: boolean;
}

/** What a person has run in a project's shell. */
export class Terminal {
  readonly typed = signal("");
  readonly entries = signal<Entry[]>([]);
  readonly running = computed(() => this.entries.value.find(({ result, problem }) => !result && !problem));
  readonly interrupting = new Task();
  readonly #project: ProjectStore;
  /** Newest first. */
  readonly #history;
  readonly #started;
  #recalled = -1;
  #unsent = "";

  constructor(project: ProjectStore) {
    this.#project = project;
    this.#history = storedForUser<string[]>(`commands:${project.id}`, []);
    this.#started = startedInTab(project.id);
    const started = this.#started.read();
    if (started) this.#follow(started, () => this.#resultOf(started));
  }

  /** What is typed is a command from the history, unchanged. */
  get isRecalled(): boolean {
    return this.typed.value === this.#history.value[this.#recalled];
  }

  recall(step: number): void {
    if (this.#recalled < 0) this.#unsent = this.typed.value;
    this.#recalled = Math.max(-1, Math.min(this.#history.value.length - 1, this.#recalled + step));
    this.typed.value = this.#history.value[this.#recalled] ?? this.#unsent;
  }

  run(): void {
    const command = this.typed.value.trim();
    if (command === "" || this.running.value) return;
    // As in bash, a leading space keeps a command out of the history.
    const isRemembered = !this.typed.value.startsWith(" ");
    if (isRemembered && command !== this.#history.value[0])
      this.#history.value = [command, ...this.#history.value].slice(0, KEPT_COMMANDS);
    this.typed.value = "";
    this.#recalled = -1;
    if (command === "clear") {
      this.entries.value = [];
      return;
    }
    const started = { id: newId(), command };
    this.#started.write(isRemembered ? started : { ...started, command: "…" });
    this.#follow(started, async () => {
      await this.#project.saveEdits();
      return api("POST /v1/projects/{id}/exec", { id: this.#project.id, body: started }).catch((error) => {
        // Only the reply may have been lost.
        if (failedWith(error, "unreachable")) return this.#resultOf(started);
        throw error;
      });
    });
  }

  /** The command shows as running until the server has stopped it. */
  interrupt(): void {
    const id = this.running.value?.id;
    if (!id) return;
    this.interrupting.run(async () => {
      await api("POST /v1/projects/{id}/exec/{execId}/interrupt", { id: this.#project.id, execId: id });
      this.#amend(id, { isStopping: true });
    });
  }

  #resultOf({ id }: Started): Promise<ExecResult> {
    return api("GET /v1/projects/{id}/exec/{execId}", { id: this.#project.id, execId: id });
  }

  async #follow(started: Started, outcome: () => Promise<ExecResult>): Promise<void> {
    this.entries.value = [...this.entries.value.slice(-KEPT_COMMANDS), started];
    this.interrupting.error.value = undefined;
    try {
      this.#amend(started.id, { result: await outcome() });
    } catch (error) {
      this.#amend(started.id, { problem: messageOf(error) });
      // A page that is being reloaded sees its requests fail, and the next one takes the command up.
      if (failedWith(error, "unreachable")) return;
    }
    this.#started.write(undefined);
  }

  #amend(id: string, fields: Partial<Entry>): void {
    this.entries.value = this.entries.value.map((entry) => (entry.id === id ? { ...entry, ...fields } : entry));
  }
}

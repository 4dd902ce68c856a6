import { computed, signal } from "@preact/signals";
import type { GitState } from "../../protocol/git.ts";
import { api, messageOf, RequestError } from "../lib/api.ts";
import { causesIn } from "../lib/refusal.ts";
import { Resource } from "../lib/resource.ts";
import { type ProjectStore, perProject } from "../project/project-store.ts";

export type GitStep = "save" | "commit" | "push" | "fetch" | "pull" | "resolve" | "abort" | "switch" | "branches";

const DONE: Partial<Record<GitStep, string>> = {
  save: "Saved. GitHub has your latest commit.",
  commit: "Committed. Push to send it to GitHub.",
  push: "Pushed. GitHub has your latest commit.",
  pull: "Pulled. You have all that is on GitHub.",
  abort: "The merge was undone.",
};

/** A project's repository, and the one step that this page is taking on it. */
export class RepoStore {
  readonly path: string;
  readonly state: Resource<GitState>;
  readonly busy = signal<GitStep>();
  readonly done = signal<string>();
  readonly failure = signal<{ code?: RequestError["code"]; message: string }>();
  readonly causes = computed(() => causesIn(this.failure.value?.message, "name", "message"));
  readonly #project: ProjectStore;

  constructor(project: ProjectStore) {
    this.#project = project;
    this.path = `${project.path}/git`;
    this.state = new Resource(this.path);
  }

  /** Throws what fails, for a dialog to show. */
  async post(step: GitStep, body?: object): Promise<void> {
    this.done.value = this.failure.value = undefined;
    await this.#project.saveEdits();
    const state = await api<GitState>("POST", `${this.path}/${step}`, { body });
    this.state.value.value = state;
    if (!state.git?.merging) this.done.value = DONE[step];
  }

  /** Resolves true when the step succeeded. */
  async take(step: GitStep, body?: object): Promise<boolean> {
    if (this.busy.value) return false;
    this.busy.value = step;
    try {
      await this.post(step, body);
      return true;
    } catch (error) {
      const message = messageOf(error);
      this.failure.value = { code: error instanceof RequestError ? error.code : undefined, message };
      return false;
    } finally {
      this.busy.value = undefined;
    }
  }
}

export const repoOf = perProject((project) => new RepoStore(project));

import { computed, signal } from "@preact/signals";
import type { Input } from "../../http/calls.ts";
import type { GitState } from "../../protocol/git.ts";
import { api, messageOf, RequestError } from "../lib/api.ts";
import { causesIn } from "../lib/refusal.ts";
import { Resource } from "../lib/resource.ts";
import { type ProjectStore, perProject } from "../project/project-store.ts";

type GitStep = "save" | "commit" | "push" | "fetch" | "pull" | "resolve" | "abort" | "switch" | "branches";

type StepBody<Step extends GitStep> = Input<`POST /v1/projects/{id}/git/${Step}`>["body"];

const DONE: Partial<Record<GitStep, string>> = {
  save: "Saved. GitHub has your latest commit.",
  commit: "Committed. Push to send it to GitHub.",
  push: "Pushed. GitHub has your latest commit.",
  pull: "Pulled. You have all that is on GitHub.",
  abort: "The merge was undone.",
};

/** A project's repository, and the one step that this page is taking on it. */
export class RepoStore {
  readonly projectId: string;
  readonly state: Resource<GitState>;
  readonly busy = signal<GitStep>();
  readonly done = signal<string>();
  readonly failure = signal<{ code?: RequestError["code"]; message: string }>();
  readonly causes = computed(() => causesIn(this.failure.value?.message, "name", "message"));
  readonly #project: ProjectStore;

  constructor(project: ProjectStore) {
    this.#project = project;
    this.projectId = project.id;
    this.state = new Resource(() => api("GET /v1/projects/{id}/git", { id: project.id }));
  }

  /** Throws what fails, for a dialog to show. */
  async post<Step extends GitStep>(step: Step, body?: StepBody<Step>): Promise<void> {
    this.done.value = this.failure.value = undefined;
    await this.#project.saveEdits();
    const name: `POST /v1/projects/{id}/git/${GitStep}` = `POST /v1/projects/{id}/git/${step}`;
    const state = await api(name, { id: this.projectId, body });
    this.state.value.value = state;
    if (!state.git?.merging) this.done.value = DONE[step];
  }

  /** Resolves true when the step succeeded. */
  async take<Step extends GitStep>(step: Step, body?: StepBody<Step>): Promise<boolean> {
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

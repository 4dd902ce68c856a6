import { signal } from "@preact/signals";
import type { DeployBody, DeployStep, StepState } from "../../protocol/api.ts";
import type { DeployReply } from "../../protocol/operations.ts";
import { api, failedWith } from "../lib/api.ts";
import { Task } from "../lib/task.ts";

const PLAIN: DeployBody = { force: false, confirm: [] };

/** A deploy that this page has asked for. */
export class Deployment {
  readonly task = new Task();
  readonly isShown = signal(false);
  readonly asked = signal(PLAIN);
  readonly steps = signal<Partial<Record<DeployStep, StepState>>>({});
  readonly report = signal<DeployReply>();
  /** The last request got no reply, so it may have deployed. */
  readonly isUnanswered = signal(false);
  readonly #projectId: string;
  readonly #prepare: () => Promise<void>;

  constructor(projectId: string, prepare: () => Promise<void>) {
    this.#projectId = projectId;
    this.#prepare = prepare;
  }

  /** During a deploy, this only shows it again. */
  start(body = PLAIN): Promise<void> {
    this.isShown.value = true;
    return this.task.run(async () => {
      this.report.value = undefined;
      this.isUnanswered.value = false;
      this.steps.value = {};
      this.asked.value = body;
      try {
        await this.#prepare();
        this.report.value = await api("POST /v1/projects/{id}/commands/deploy", { id: this.#projectId, body });
      } catch (error) {
        this.isUnanswered.value = failedWith(error, "unreachable");
        throw error;
      } finally {
        // The outcome shows even when the dialog was closed during the wait.
        this.isShown.value = true;
      }
    });
  }

  note(step: DeployStep, state: StepState): void {
    this.steps.value = { ...this.steps.value, [step]: state };
  }

  readonly hide = (): void => {
    this.isShown.value = false;
  };
}

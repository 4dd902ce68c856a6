import type { Stage } from "../protocol/app-runs.ts";
import type { Run } from "../protocol/chat.ts";
import type { AgentHost } from "./host.ts";
import { defaultKey, sharesKey } from "./models/keys.ts";
import type { RunRecord } from "./records/runs.ts";

/** These stages of a pipeline call no model, so they go on after a restart without its key. */
const KEYLESS_STAGES: (Stage | undefined)[] = ["deploy", "smoke", "save"];

/** People's keys, by run. This is the only place that holds them, and each goes when its run ends. */
export class RunKeys {
  readonly #host: AgentHost;
  readonly #keys = new Map<string, string>();

  constructor(host: AgentHost) {
    this.#host = host;
  }

  /** `undefined` when a restart has cost the run its key. */
  of({ run, progress }: RunRecord): string | undefined {
    if (KEYLESS_STAGES.includes(progress.pipeline?.stage)) return "";
    return progress.ownKey ? this.#keys.get(run.id) : defaultKey(run.model, this.#host.settings);
  }

  keep(runId: string, key: string | undefined): void {
    if (key !== undefined) this.#keys.set(runId, key);
  }

  forget(runId: string): void {
    this.#keys.delete(runId);
  }

  /** Gives a key to the same author's runs that lost theirs for the same provider. */
  async lend({ author, model }: Run, key: string | undefined): Promise<void> {
    for (const record of await this.#host.runs.unfinished()) {
      if (key === undefined || this.of(record) !== undefined || !sharesKey(record.run.model, model)) continue;
      if (record.run.author.id !== author.id || record.run.form) continue;
      this.#keys.set(record.run.id, key);
      record.progress.ownKey = true;
      await this.#host.runs.save(record);
    }
  }
}

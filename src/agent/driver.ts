import { BACKGROUND_CONTEXT as context } from "@earendil-works/chord/context";
import { redact } from "../lib/redact.ts";
import { clip } from "../lib/words.ts";
import { messageOf } from "../protocol/errors.ts";
import { inEffect } from "../workspace/history/lineage.ts";
import { runChanges } from "../workspace/history/run-changes.ts";
import { EDITS_DURING_RUN } from "../workspace/versions.ts";
import { Dialogue, type Ending } from "./dialogue.ts";
import { followItems, silenceEvent } from "./feed.ts";
import { noteChangesSinceForm } from "./forms.ts";
import type { AgentHost } from "./host.ts";
import { meterOf } from "./limits.ts";
import type { AgentLoop, TurnOptions } from "./loop.ts";
import { resolveModel } from "./models/catalog.ts";
import { Connection } from "./models/connection.ts";
import { Pictures } from "./pictures.ts";
import { Pipeline } from "./pipeline/pipeline.ts";
import type { RunRecord } from "./records/runs.ts";
import { retractReplaced } from "./retraction.ts";
import { runPackages } from "./run-packages.ts";

const MAX_CHANGES_LISTED = 200;

const NO_VISION = "This model cannot see pictures. It can still put them in the app.";
const PICTURES_REFUSED = "The model refused the attached pictures, so it went on without seeing them.";

/** As the reason of an abort, it fails a run that would otherwise count as stopped. */
export class RunTimeout extends Error {}

export const titleOf = (text: string): string => clip(text.trim().replace(/\s+/g, " "), 80);

/** Takes one run from wherever it stands to its end, and keeps its changes as a version. */
export class Driver {
  readonly #host: AgentHost;
  readonly #loop: AgentLoop;
  readonly #record: RunRecord;
  readonly #key: string;
  readonly #signal: AbortSignal;

  constructor(host: AgentHost, loop: AgentLoop, record: RunRecord, key: string, signal: AbortSignal) {
    this.#host = host;
    this.#loop = loop;
    this.#record = record;
    this.#key = key;
    this.#signal = signal;
  }

  async drive(): Promise<void> {
    const ending = await this.#work().catch((error): Ending => {
      const { aborted, reason: why } = this.#signal;
      if (aborted)
        return why instanceof RunTimeout
          ? { status: "failed", failure: "limit", error: why.message }
          : { status: "stopped" };
      const reason = redact(messageOf(error), this.#key);
      console.error(`agent: a run failed: ${reason}`);
      return { status: "failed", failure: "internal", error: `The builder failed: ${clip(reason, 2000)}` };
    });
    // After a stop or a fault pi may still hold work, which must not go on under the next run.
    await this.#loop
      .find(this.#record.run.chatId)
      .then((conversation) => conversation?.abort(context))
      .catch(console.error);
    this.#loop.release();
    await this.#keepChanges().catch(console.error);
    Object.assign(this.#record.run, ending, { checking: undefined });
    await this.#save();
  }

  #save(): Promise<void> {
    return this.#host.runs.save(this.#record);
  }

  async #work(): Promise<Ending> {
    const host = this.#host;
    const { run, progress } = this.#record;
    if (!progress.hasFiles) {
      const current = await host.versions.checkpointWithData();
      // A restore since the run stopped may have gone back past its start.
      if (!inEffect(await host.versions.steps()).some(({ id }) => id === progress.startVersion)) {
        progress.startVersion = current;
        progress.baseline = undefined;
      }
      const previous = await host.runs.previous(run, ({ status }) => status !== "queued");
      progress.baseline ??= previous?.run.failure === "steered" ? previous.progress.baseline : current;
      await noteChangesSinceForm(host, this.#record, current);
      progress.hasFiles = true;
      await this.#save();
    }
    await host.versions.handTo({ runId: run.id, label: titleOf(run.text) });

    const request = {
      ...resolveModel(run.model, host.settings),
      key: this.#key,
      idleSeconds: host.settings.MODEL_IDLE_SECONDS,
    };
    const isBlind = run.attachments.length > 0 && !request.model.input.includes("image");
    if (isBlind && !run.warnings.includes(NO_VISION)) run.warnings.push(NO_VISION);
    const pictures = new Pictures(host.project.sql, () => run.warnings.push(PICTURES_REFUSED));
    const connection = new Connection(request, meterOf(host.runs, this.#record), pictures, {
      beforeRequest: () => this.#loop.deliverResults(run.chatId),
      onSilence: (isSilent) => host.send(silenceEvent(request.providerName, isSilent), run.chatId),
    });
    await connection.open(this.#signal);
    const conversation = await this.#loop.take(this.#record, connection);
    const unfollow = await followItems(conversation, (event) => host.send(event, run.chatId));
    try {
      await retractReplaced(conversation, this.#record);
      const configure = (options: TurnOptions) => this.#loop.configure(conversation, options);
      const dialogue = new Dialogue(host, { conversation, connection, configure }, this.#record, this.#signal);
      if (!progress.pipeline) return await dialogue.replyAndRepair({ tools: "chat", mayAsk: run.forms });
      return await new Pipeline(host, dialogue, this.#record, progress.pipeline, this.#signal).run();
    } finally {
      await unfollow();
    }
  }

  async #keepChanges(): Promise<void> {
    const { run, progress } = this.#record;
    const { versions } = this.#host;
    if (progress.startVersion === undefined || !progress.hasFiles) return;
    progress.hasFiles = false;
    const versionId = await versions.checkpoint(EDITS_DURING_RUN);
    if (progress.form) progress.askedAt ??= versionId;
    const diffs = await runChanges(versions, run.id, progress.startVersion, versionId);
    run.versions = diffs.length > 0 ? { before: progress.startVersion, after: versionId } : undefined;
    run.changes = diffs.slice(0, MAX_CHANGES_LISTED).map(({ patch: _, ...change }) => change);
    run.packages = await runPackages(versions, run.id, progress.startVersion, versionId);
  }
}

import { BACKGROUND_CONTEXT as context } from "@earendil-works/chord/context";
import type { Conversation } from "@earendil-works/pi-durable";
import type { Run } from "../protocol/chat.ts";
import { messageOf } from "../protocol/errors.ts";
import { redact } from "../protocol/redact.ts";
import { clip } from "../protocol/words.ts";
import { diffTrees } from "../workspace/diff.ts";
import { MANUAL_EDITS } from "../workspace/versions.ts";
import { verify } from "./checks/verify.ts";
import type { Engine } from "./engine.ts";
import { followItems } from "./feed.ts";
import type { AgentHost } from "./host.ts";
import { accountOfLimit, meterOf } from "./limits.ts";
import { resolveModel } from "./models/catalog.ts";
import { Connection } from "./models/connection.ts";
import { classifyFailure, explainFailure } from "./models/failures.ts";
import { Pictures } from "./pictures.ts";
import type { RunRecord, Turn } from "./records/runs.ts";
import { type TurnResult, takeTurn } from "./turns.ts";

const MAX_REPLIES_CUT_SHORT = 2;
const MAX_CHECKS_CUT_SHORT = 3;
const MAX_CHANGES_LISTED = 200;

const CUT_SHORT: Turn = {
  kind: "notice",
  text: "The reply hit the model's output limit. Nothing in it was run or written",
  prompt:
    "Your reply hit the output limit, so none of its tool calls ran and nothing was written. " +
    "Go on in smaller steps: split large files, and use edit for changes.",
};

const NO_VISION = "This model cannot see pictures. It can still put them in the app.";
const PICTURES_REFUSED = "The model refused the attached pictures, so it went on without seeing them.";

/** How a run ends. */
type Ending = Pick<Run, "status"> & Partial<Run>;

export const titleOf = (text: string): string => clip(text.trim().replace(/\s+/g, " "), 80);

/** Takes one run from wherever it stands to its end: turns of the model, then checks, then repairs. */
export class Driver {
  readonly #host: AgentHost;
  readonly #engine: Engine;
  readonly #record: RunRecord;
  readonly #key: string;
  readonly #signal: AbortSignal;

  constructor(host: AgentHost, engine: Engine, record: RunRecord, key: string, signal: AbortSignal) {
    this.#host = host;
    this.#engine = engine;
    this.#record = record;
    this.#key = key;
    this.#signal = signal;
  }

  async drive(): Promise<void> {
    const ending = await this.#work().catch((error): Ending => {
      if (this.#signal.aborted) return { status: "stopped" };
      const reason = redact(messageOf(error), this.#key);
      console.error(`agent: a run failed: ${reason}`);
      return { status: "failed", failure: "internal", error: `The builder failed: ${clip(reason, 2000)}` };
    });
    // After a stop or a fault pi may still hold work, which must not go on under the next run.
    await this.#engine
      .find(this.#record.run.chatId)
      .then((conversation) => conversation?.abort(context))
      .catch(console.error);
    this.#engine.release();
    await this.#keepChanges().catch(console.error);
    Object.assign(this.#record.run, ending, { checking: undefined });
    await this.#save();
  }

  #save(): Promise<void> {
    return this.#host.runs.save(this.#record);
  }

  /** The chat's newest other run of a kind. */
  async #previous(matches: (run: Run) => boolean): Promise<RunRecord | undefined> {
    const { id, chatId } = this.#record.run;
    return (await this.#host.runs.newest(chatId, 50)).find(({ run }) => run.id !== id && matches(run));
  }

  async #work(): Promise<Ending> {
    const host = this.#host;
    const { run, progress } = this.#record;
    if (!progress.hasFiles) {
      const current = await host.versions.checkpoint(MANUAL_EDITS);
      progress.startVersion ??= current;
      const previous = await this.#previous(({ status }) => status !== "queued");
      progress.baseline ??= previous?.run.failure === "steered" ? previous.progress.baseline : current;
      progress.hasFiles = true;
      await this.#save();
    }

    const request = {
      ...resolveModel(run.model, host.settings),
      key: this.#key,
      idleSeconds: host.settings.MODEL_IDLE_SECONDS,
    };
    const isBlind = run.attachments.length > 0 && !request.model.input.includes("image");
    if (isBlind && !run.warnings.includes(NO_VISION)) run.warnings.push(NO_VISION);
    const pictures = new Pictures(host.project.sql, () => run.warnings.push(PICTURES_REFUSED));
    const connection = new Connection(
      request,
      meterOf(host.runs, this.#record, request.model.contextWindow),
      pictures,
      () => this.#engine.deliverResults(run.chatId),
    );
    const conversation = await this.#engine.take(run.chatId, connection);
    const unfollow = await followItems(conversation, (event) => host.send(event, run.chatId));
    try {
      return await this.#converse(conversation, connection);
    } finally {
      await unfollow();
    }
  }

  async #converse(conversation: Conversation, connection: Connection): Promise<Ending> {
    const { progress } = this.#record;
    for (;;) {
      const result = await takeTurn(this.#host, conversation, this.#record, this.#signal);
      if (connection.wasHeldBack) {
        const error = accountOfLimit(this.#record);
        const isSteered = !error || (await this.#host.runs.isSteered(this.#record.run.chatId));
        return isSteered ? { status: "stopped", failure: "steered" } : { status: "stopped", failure: "limit", error };
      }
      const next =
        result.kind === "failed"
          ? await this.#afterFailure(result, connection.request.providerName)
          : result.kind === "cut_short"
            ? this.#afterCutShort()
            : await this.#afterAnswer();
      if ("status" in next) return next;
      progress.turn = next;
      progress.turnNumber++;
      await this.#save();
    }
  }

  #afterCutShort(): Turn | Ending {
    if (++this.#record.progress.repliesCutShort <= MAX_REPLIES_CUT_SHORT) return CUT_SHORT;
    const error = "The model's replies kept hitting its output limit. Ask for less at once, or pick another model.";
    return { status: "failed", failure: "context", error };
  }

  async #afterFailure(
    { reason, detail }: Extract<TurnResult, { kind: "failed" }>,
    providerName: string,
  ): Promise<Turn | Ending> {
    const { run, progress } = this.#record;
    if (reason !== "model_error")
      return { status: "failed", failure: "internal", error: `The run broke off: ${detail}` };

    const failure = classifyFailure(detail);
    // A history that is too long, or that the provider has now rejected twice, would fail every later message too.
    const previous = await this.#previous(({ status }) => status === "done" || status === "failed");
    const isStuck =
      failure === "context" ||
      (failure === "rejected" && (progress.wasRejected || previous?.run.failure === "rejected"));
    if (isStuck && !progress.startedAfresh) {
      progress.startedAfresh = true;
      const prompt = `The files hold all work so far. Look at them, then see to the person's latest message:\n\n${run.text}`;
      return {
        kind: "notice",
        afresh: true,
        text: "The model could not take the whole chat, so it starts afresh",
        detail,
        prompt,
      };
    }
    progress.wasRejected = failure === "rejected";
    return { status: "failed", failure, error: `${explainFailure(failure, providerName, run.model.id)}\n${detail}` };
  }

  async #afterAnswer(): Promise<Turn | Ending> {
    const { run, progress } = this.#record;
    const { project, versions } = this.#host;
    const before = progress.baseline ? await versions.source(progress.baseline) : await project.source();
    if (++progress.checksCutShort > MAX_CHECKS_CUT_SHORT) {
      return {
        status: "done",
        error: "The builder restarted each time that it checked these files, so they are not verified.",
      };
    }
    run.checking = true;
    await this.#save();
    await project.flush();
    const { repair, warnings, ...verdict } = await verify(project, before, progress.repairs, this.#signal);
    progress.checksCutShort = 0;
    run.checking = undefined;
    if (!repair) return { status: "done", ...verdict, warnings: [...run.warnings, ...warnings] };
    progress.repairs.push(repair.digest);
    return { kind: "notice", ...repair.notice };
  }

  async #keepChanges(): Promise<void> {
    const { run, progress } = this.#record;
    const { versions } = this.#host;
    if (progress.startVersion === undefined || !progress.hasFiles) return;
    progress.hasFiles = false;
    const versionId = await versions.checkpoint(titleOf(run.text), { runId: run.id });
    const diffs = await diffTrees(await versions.source(progress.startVersion), await versions.source(versionId));
    if (diffs.length === 0) return;
    run.versions = { before: progress.startVersion, after: versionId };
    run.changes = diffs.slice(0, MAX_CHANGES_LISTED).map(({ patch: _, ...change }) => change);
  }
}

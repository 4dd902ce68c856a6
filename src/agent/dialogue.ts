import type { Conversation } from "@earendil-works/pi-durable";
import type { Run } from "../protocol/chat.ts";
import { verify } from "./checks/verify.ts";
import type { AgentHost } from "./host.ts";
import { accountOfLimit } from "./limits.ts";
import type { TurnOptions } from "./loop.ts";
import type { Connection } from "./models/connection.ts";
import { REPEATING } from "./models/errors.ts";
import { classifyFailure, explainFailure, isFaultOfServer, providerWords } from "./models/failures.ts";
import { Nudges } from "./nudges.ts";
import type { RunRecord, Turn } from "./records/runs.ts";
import { type TurnResult, takeTurn } from "./turns.ts";

const MAX_CHECKS_CUT_SHORT = 3;

/** How a run ends, or gives up the files to wait for an answer. */
export type Ending = Pick<Run, "status"> & Partial<Run>;

/** A run's way to its model. */
interface ModelAccess {
  conversation: Conversation;
  connection: Connection;
  configure(options: TurnOptions): Promise<void>;
}

/** A run's turns with the model. Each is stored before it is taken, so a restart takes up the same one. */
export class Dialogue {
  readonly #host: AgentHost;
  readonly #model: ModelAccess;
  readonly #record: RunRecord;
  readonly #signal: AbortSignal;

  constructor(host: AgentHost, model: ModelAccess, record: RunRecord, signal: AbortSignal) {
    this.#host = host;
    this.#model = model;
    this.#record = record;
    this.#signal = signal;
  }

  /** Makes this the next turn. The caller saves the record. */
  setNextTurn(turn: Turn): void {
    this.#record.progress.turn = turn;
    this.#record.progress.turnNumber++;
  }

  /** Takes the current turn, and whatever others it needs for the model to answer. */
  async getReply(options: TurnOptions): Promise<{ text: string } | Ending> {
    const { conversation, connection, configure } = this.#model;
    await configure(options);
    const { run, progress } = this.#record;
    const nudges = new Nudges(progress);
    for (;;) {
      const stepsBefore = run.usage.steps;
      const result = await takeTurn(this.#host, conversation, this.#record, this.#signal);
      if (progress.form) return { status: "needs_answer", form: progress.form };
      if (connection.wasHeldBack) {
        const error = accountOfLimit(this.#record);
        const isSteered = !error || (await this.#host.runs.isSteered(run.chatId));
        return isSteered ? { status: "stopped", failure: "steered" } : { status: "stopped", failure: "limit", error };
      }
      if (result.kind === "answered") return { text: result.text };
      // With no tools on offer, it is for the caller to say what it wanted.
      if (result.kind === "flawed" && result.flaw === "lost_call" && options.tools === "none")
        return { text: result.text };

      if (run.usage.steps - stepsBefore > 1) nudges.noteCalls();
      let next: Turn | Ending;
      if (result.kind === "flawed") next = nudges.afterFlaw(result.flaw);
      // A turn of few rounds fails by itself, as it does when they run out. A stop would end the whole pipeline.
      else if (result.detail.startsWith(REPEATING))
        next = nudges.afterLoop(result.detail, options.maxRounds ? "failed" : "stopped");
      else next = await this.#afterFailure(result, connection.request.providerName);
      if ("status" in next) return next;
      this.setNextTurn(next);
      await this.#host.runs.save(this.#record);
    }
  }

  /** Gets the model's reply, then checks the files and has it repair them, a bounded number of times. */
  async replyAndRepair(options: TurnOptions): Promise<Ending> {
    for (;;) {
      const reply = await this.getReply(options);
      const next = "status" in reply ? reply : await this.#afterAnswer();
      if ("status" in next) return next;
      this.setNextTurn(next);
      await this.#host.runs.save(this.#record);
    }
  }

  async #afterFailure(
    { reason, detail }: Extract<TurnResult, { kind: "failed" }>,
    providerName: string,
  ): Promise<Turn | Ending> {
    const { run, progress } = this.#record;
    if (reason === "turn_limit")
      return {
        status: "failed",
        failure: "limit",
        error: "The model took more rounds of tool calls than this step allows.",
      };
    if (reason !== "model_error")
      return { status: "failed", failure: "internal", error: `The run broke off: ${detail}` };

    const failure = classifyFailure(detail);
    // A history that is too long, or that the provider has now rejected twice, would fail every later message too.
    const previous = await this.#host.runs.previous(run, ({ status }) => status === "done" || status === "failed");
    const isStuck =
      failure === "context" ||
      (failure === "rejected" && (progress.wasRejected || previous?.run.failure === "rejected"));
    if (isStuck && !progress.startedAfresh && !isFaultOfServer(detail)) {
      progress.startedAfresh = true;
      const prompt = `The files hold all work so far. Look at them, then see to the person's latest message:\n\n${run.text}`;
      return {
        kind: "notice",
        afresh: true,
        text: "The model could not take the whole chat, so it starts afresh",
        detail: providerWords(detail),
        prompt,
      };
    }
    progress.wasRejected = failure === "rejected";
    return {
      status: "failed",
      failure,
      error: `${explainFailure(detail, providerName, run.model.id)}\n${providerWords(detail)}`,
    };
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
    await this.#host.runs.save(this.#record);
    await project.flush();
    const { repair, warnings, ...verdict } = await verify(project, before, progress.repairs, this.#signal);
    progress.checksCutShort = 0;
    run.checking = undefined;
    if (!repair) {
      const others = run.warnings.filter((warning) => !progress.checkWarnings?.includes(warning));
      progress.checkWarnings = warnings;
      return { status: "done", ...verdict, warnings: [...others, ...warnings] };
    }
    progress.repairs.push(repair.digest);
    return { kind: "notice", ...repair.notice };
  }
}

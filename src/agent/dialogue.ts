import type { Conversation } from "@earendil-works/pi-durable";
import type { Run } from "../protocol/chat.ts";
import { verify } from "./checks/verify.ts";
import type { AgentHost } from "./host.ts";
import { accountOfLimit } from "./limits.ts";
import type { TurnOptions } from "./loop.ts";
import type { Connection } from "./models/connection.ts";
import { classifyFailure, explainFailure, providerWords } from "./models/failures.ts";
import type { RunRecord, Turn } from "./records/runs.ts";
import { type TurnResult, takeTurn } from "./turns.ts";

const MAX_REPLIES_CUT_SHORT = 2;
const MAX_CHECKS_CUT_SHORT = 3;

const CUT_SHORT: Turn = {
  kind: "notice",
  text: "The reply hit the model's output limit. Nothing in it was run or written",
  prompt:
    "Your reply hit the output limit, so none of its tool calls ran and nothing was written. " +
    "Go on in smaller steps: split large files, and use edit for changes.",
};

/** How a run ends. */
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
    for (;;) {
      const result = await takeTurn(this.#host, conversation, this.#record, this.#signal);
      if (connection.wasHeldBack) {
        const error = accountOfLimit(this.#record);
        const isSteered = !error || (await this.#host.runs.isSteered(this.#record.run.chatId));
        return isSteered ? { status: "stopped", failure: "steered" } : { status: "stopped", failure: "limit", error };
      }
      if (result.kind === "answered") return { text: result.text };
      const next =
        result.kind === "failed"
          ? await this.#afterFailure(result, connection.request.providerName)
          : this.#afterCutShort();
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
    if (isStuck && !progress.startedAfresh) {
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
      error: `${explainFailure(failure, providerName, run.model.id)}\n${providerWords(detail)}`,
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

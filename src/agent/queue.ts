import type { Caller } from "../protocol/accounts.ts";
import type { Run } from "../protocol/chat.ts";
import { isUnfinished } from "../protocol/chat-rules.ts";
import { ApiError } from "../protocol/errors.ts";
import type { AnswerBody } from "../protocol/forms.ts";
import type { EditBody } from "../protocol/queue.ts";
import { takeAttachment } from "../workspace/attachments.ts";
import { titleOf } from "./driver.ts";
import { answerNotice, digestOfAnswer } from "./forms.ts";
import type { AgentHost } from "./host.ts";
import { checkModel } from "./models/admission.ts";
import { storedText } from "./new-run.ts";
import { hasBegun, type Progress, type RunRecord } from "./records/runs.ts";

/** The messages that wait: their order, what holds them, and changes to them. The agent makes one call at a time. */
export class Queue {
  readonly #host: AgentHost;

  constructor(host: AgentHost) {
    this.#host = host;
  }

  /** The run that is under way, or else the one to start. */
  async next(): Promise<RunRecord | undefined> {
    const { runs } = this.#host;
    const [run] = await runs.moving();
    // It may have passed messages that are held. Runs are kept in the order of their turns.
    if (run?.status === "queued")
      await runs.moveToEnd([run, ...(await runs.queued()).filter(({ id }) => id !== run.id)]);
    return run && runs.get(run.id);
  }

  async checkReplaceable({ run, progress: { replaces } }: RunRecord): Promise<void> {
    if (replaces === undefined) return;
    const earlier = (await this.#host.runs.get(replaces)).run;
    if (earlier.chatId !== run.chatId) throw new ApiError("bad_request", "replaces: that run is in another chat");
    if (isUnfinished(earlier)) throw new ApiError("conflict", "That message's run has not ended");
    if (earlier.replacedBy) throw new ApiError("conflict", "That message has already been sent again");
  }

  /** Stores a queued run. Those that it has `passed` wait behind it. */
  async add(record: RunRecord, passed: RunRecord[]): Promise<void> {
    const { runs } = this.#host;
    await runs.save(record);
    await this.#markReplaced(record, record.run.id);
    for (const other of passed) {
      Object.assign(other.run, { status: "queued", steer: undefined });
      await runs.save(other);
    }
    await runs.moveToEnd(passed.map(({ run }) => run));
    if (record.run.steer) await runs.letSteersAhead();
  }

  /** Stops a queued run. */
  async remove(record: RunRecord): Promise<void> {
    const withdrawn = !hasBegun(record) || undefined;
    Object.assign(record.run, { status: "stopped", withdrawn, paused: undefined, editing: undefined });
    await this.#host.runs.save(record);
    if (withdrawn) await this.#markReplaced(record, undefined);
  }

  /** Stops a run that waits for an answer. */
  async closeForm(record: RunRecord, failure?: "steered"): Promise<void> {
    Object.assign(record.run, { status: "stopped", form: undefined, failure });
    await this.#host.runs.save(record);
  }

  /** A form gives way to a message of its chat that will not wait for it. */
  async closePassedForms(): Promise<void> {
    const { runs } = this.#host;
    for (const record of (await runs.unfinished()).filter(({ run }) => run.form))
      if ((await runs.moving()).some(({ chatId }) => chatId === record.run.chatId))
        await this.closeForm(record, "steered");
  }

  /** Queues a run to go on with the answer to its form. A repeat of that answer changes nothing. */
  async answer(caller: Caller, record: RunRecord, answer: AnswerBody, key: string | undefined): Promise<void> {
    const { run, progress } = record;
    if (run.author.id !== caller.id)
      throw new ApiError("forbidden", `Only ${run.author.name} can answer this form. Send a message of your own`);
    if (run.form?.id !== answer.formId) {
      if (progress.answered === digestOfAnswer(answer)) return;
      throw new ApiError("conflict", "This form has been answered or closed. Send a message");
    }
    checkModel(caller, run.model, key, this.#host.settings);
    const notice = await answerNotice(this.#host, run.form, answer, key);
    Object.assign(run, { status: "queued", form: undefined, steer: undefined } satisfies Partial<Run>);
    Object.assign(progress, {
      form: undefined,
      answered: digestOfAnswer(answer),
      ownKey: key !== undefined,
      turn: { kind: "notice", ...notice },
      turnNumber: progress.turnNumber + 1,
    } satisfies Partial<Progress>);
    await this.#host.runs.save(record);
  }

  async #markReplaced({ progress: { replaces } }: RunRecord, replacedBy: string | undefined): Promise<void> {
    if (replaces === undefined) return;
    const earlier = await this.#host.runs.get(replaces);
    earlier.run.replacedBy = replacedBy;
    await this.#host.runs.save(earlier);
  }

  /** Has a queued message steer, even a paused one. One that has begun meanwhile is left as it is. */
  async steer(runId: string): Promise<void> {
    const { runs } = this.#host;
    const record = await runs.get(runId);
    if (record.run.status !== "queued") return;
    Object.assign(record.run, { steer: true, paused: undefined });
    await runs.save(record);
    await runs.letSteersAhead();
  }

  /** Holds a message for a Stop in the chat `chatId`. */
  async pause(record: RunRecord, chatId: string): Promise<void> {
    if (record.run.paused) return;
    Object.assign(record.run, { status: "queued", paused: true, steer: undefined });
    record.progress.pausedFrom = chatId;
    await this.#host.runs.save(record);
  }

  /** Lets go of a chat's paused messages, and of those that a Stop there paused in other chats. */
  async resume(chatId: string): Promise<void> {
    for (const record of await this.#host.runs.unfinished()) {
      if (!record.run.paused || (record.run.chatId !== chatId && record.progress.pausedFrom !== chatId)) continue;
      record.run.paused = undefined;
      await this.#host.runs.save(record);
    }
  }

  /** Any member can end an edit that its author has left. Only the author can begin one, or change the message. */
  async edit(caller: Caller, runId: string, edit: EditBody, modelKey: string | undefined): Promise<void> {
    const { runs, chats, project } = this.#host;
    const record = await runs.get(runId);
    const { run } = record;
    const text = edit.text === undefined ? run.text : storedText(edit.text, modelKey);
    const { editing, attachments = run.attachments } = edit;
    const changesMessage = editing || text !== run.text || String(attachments) !== String(run.attachments);
    if (changesMessage && run.author.id !== caller.id)
      throw new ApiError("forbidden", `Only ${run.author.name} can edit this message`);
    if (run.status !== "queued" || hasBegun(record)) {
      // A repeat of an edit that was saved is no fault.
      if (!changesMessage) return;
      throw new ApiError("conflict", "This message has left the queue, so it can no longer be edited");
    }
    for (const id of attachments) await takeAttachment(project.sql, id);
    if (text !== run.text && (await chats.get(run.chatId)).title === titleOf(run.text))
      await chats.update(run.chatId, { title: titleOf(text) });
    Object.assign(run, { text, attachments, editing: editing || undefined });
    await runs.save(record);
  }
}

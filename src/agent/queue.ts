import type { Caller } from "../protocol/accounts.ts";
import { isUnfinished } from "../protocol/chat-rules.ts";
import { ApiError } from "../protocol/errors.ts";
import type { EditBody } from "../protocol/queue.ts";
import { takeAttachment } from "../workspace/attachments.ts";
import { titleOf } from "./driver.ts";
import type { AgentHost } from "./host.ts";
import { storedText } from "./new-run.ts";
import { hasBegun, type RunRecord } from "./records/runs.ts";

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

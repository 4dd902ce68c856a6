import pLimit from "p-limit";
import { clock } from "../lib/clock.ts";
import type { Caller } from "../protocol/accounts.ts";
import type { ResumeBody } from "../protocol/api.ts";
import type { ChatPage, Run } from "../protocol/chat.ts";
import { isUnfinished } from "../protocol/chat-rules.ts";
import { ApiError } from "../protocol/errors.ts";
import type { AnswerBody } from "../protocol/forms.ts";
import type { EditBody } from "../protocol/queue.ts";
import { takeAttachment } from "../workspace/attachments.ts";
import { Driver, RunTimeout, titleOf } from "./driver.ts";
import { readItems } from "./feed.ts";
import type { AgentHost } from "./host.ts";
import { AgentLoop } from "./loop.ts";
import { checkModel, keyRequired } from "./models/admission.ts";
import { freshCounts, type MessageRequest, newRun } from "./new-run.ts";
import { Queue } from "./queue.ts";
import { hasBegun, type RunRecord } from "./records/runs.ts";
import { RunKeys } from "./run-keys.ts";
import { wasAdmitted } from "./turns.ts";

const MAX_UNFINISHED_RUNS = 20;

const KEY_NEVER_CAME =
  "The run lost its model key in a restart, and expired before it was sent again (KEY_WAIT_SECONDS).";
const TOOK_TOO_LONG = "The run took longer than it may (APP_RUN_SECONDS). Its work so far is in the project.";
const OVERTAKEN = "A restart left this run without its model key, so a later message went ahead.";

/** A project's agent: a queue of runs, of which one at a time has the files. */
export class Agent {
  readonly #host: AgentHost;
  readonly #loop: AgentLoop;
  readonly #keys: RunKeys;
  readonly #queue: Queue;
  /** Changes to the queue happen one at a time. The active run's record belongs to its driver. */
  readonly #inOrder = pLimit(1);
  #active: { id: string; stop: AbortController; ended: Promise<void> } | undefined;

  constructor(host: AgentHost) {
    this.#host = host;
    this.#loop = new AgentLoop(host);
    this.#keys = new RunKeys(host);
    this.#queue = new Queue(host);
  }

  /** Queues a message, and gives its run's id. A repeat finds that run, and gives it its key if it waits for one. */
  send(request: MessageRequest): Promise<string> {
    return this.#change(async () => {
      const { project, settings, chats, runs } = this.#host;
      const record = newRun(project.id, settings, request);
      const { run, progress } = record;
      if (await runs.has(run.id)) {
        if ((await runs.get(run.id)).progress.digest !== progress.digest)
          throw new ApiError("conflict", "This Idempotency-Key was used with another body");
        await this.#keys.lend(run, request.modelKey);
        return run.id;
      }

      const chat = await chats.get(run.chatId);
      checkModel(request.caller, run.model, request.modelKey, settings);
      for (const id of run.attachments) await takeAttachment(project.sql, id);
      const unfinished = (await runs.unfinished()).map((other) => other.run);
      if (unfinished.filter(({ form }) => !form).length >= MAX_UNFINISHED_RUNS) {
        throw new ApiError("limit_reached", `At most ${MAX_UNFINISHED_RUNS} messages can wait in a project`);
      }
      await this.#queue.checkReplaceable(record);
      // It is written in place of an answer, so it goes ahead of what was queued before the form.
      if (unfinished.some(({ form, chatId }) => form && chatId === run.chatId)) run.steer = true;
      if (chat.title === null) await chats.update(chat.id, { title: titleOf(run.text) });
      await this.#enqueue(record, request.modelKey);
      return run.id;
    });
  }

  steer(runId: string): Promise<void> {
    return this.#change(() => this.#queue.steer(runId));
  }

  edit(caller: Caller, runId: string, edit: EditBody, key: string | undefined): Promise<void> {
    return this.#change(() => this.#queue.edit(caller, runId, edit, key));
  }

  answer(caller: Caller, runId: string, answer: AnswerBody, key: string | undefined): Promise<void> {
    return this.#change(async () => {
      const record = await this.#host.runs.get(runId);
      await this.#queue.answer(caller, record, answer, key);
      await this.#keys.lend(record.run, key);
    });
  }

  /** Resolves once the run has ended. The next in the queue then starts. */
  stop(runId: string): Promise<void> {
    return this.#stopFound(() => this.#host.runs.get(runId));
  }

  /** Pauses the queue, and stops what is under way in this run's chat, which by now may be a later run. */
  halt(runId: string): Promise<void> {
    return this.#stopFound(async () => {
      const { runs } = this.#host;
      const { chatId } = (await runs.get(runId)).run;
      let underWay: RunRecord | undefined;
      for (const record of await runs.unfinished()) {
        if (record.run.id !== this.#active?.id && !hasBegun(record)) await this.#queue.pause(record, chatId);
        else if (record.run.status === "queued") await this.#drop(record);
        else if (record.run.chatId === chatId) underWay = record;
      }
      return underWay;
    });
  }

  resumeQueue(chatId: string): Promise<void> {
    return this.#change(() => this.#queue.resume(chatId));
  }

  /** Gives a waiting run its key, or has a chat's latest run go on from where it stopped or failed, and then the queue. */
  resume(caller: Caller, runId: string, changes: ResumeBody, key: string | undefined): Promise<void> {
    return this.#change(async () => {
      const { runs, settings } = this.#host;
      const record = await runs.get(runId);
      const { run, progress } = record;
      if (run.author.id !== caller.id)
        throw new ApiError("forbidden", `Only ${run.author.name} can resume this run. Send a message of your own`);
      if (run.status === "done") throw new ApiError("conflict", "This run is done. Send a new message");
      if (run.form) throw new ApiError("conflict", "This run waits for the answer to its form");
      if (isUnfinished(run)) {
        if (key === undefined && this.#keys.of(record) === undefined) throw keyRequired();
        return this.#keys.lend(run, key);
      }

      checkModel(caller, run.model, key, settings);
      if (run.replacedBy || (hasBegun(record) && (await runs.latest(run.chatId))?.id !== runId)) {
        throw new ApiError("conflict", "The chat has moved on since this run. Send a new message");
      }
      Object.assign(run, {
        status: "queued",
        steer: undefined,
        withdrawn: undefined,
        error: undefined,
        failure: undefined,
      } satisfies Partial<Run>);
      Object.assign(progress, freshCounts(), { ownKey: key !== undefined, countedFrom: run.usage });
      progress.limits = { ...progress.limits, ...changes };
      if (await wasAdmitted(await this.#loop.find(run.chatId), record)) {
        progress.turn = { kind: "continue" };
        progress.turnNumber++;
      }
      await this.#enqueue(record, key);
      if (hasBegun(record)) await this.#queue.resume(run.chatId);
    });
  }

  /** Erases a chat whose runs have been stopped. */
  deleteChat(chatId: string): Promise<void> {
    return this.#inOrder(async () => {
      if ((await this.#host.runs.unfinished()).some(({ run }) => run.chatId === chatId))
        throw new ApiError("conflict", "This chat has just been sent a message");
      await this.#host.chats.delete(chatId);
      this.#loop.forget(chatId);
    });
  }

  /** Takes up whatever a restart left, and keeps an alarm set for as long as a run is under way. */
  wake(): Promise<void> {
    return this.#inOrder(() => this.#advance());
  }

  async page(chatId: string, upTo?: number): Promise<ChatPage> {
    const { runs } = this.#host;
    const conversation = await this.#loop.find(chatId);
    const page = conversation
      ? await readItems(await this.#loop.harness(), conversation, upTo)
      : { items: [], before: null };
    const ids = new Set(page.items.flatMap((item) => (item.kind === "user" ? item.runId : [])));
    if (upTo === undefined) {
      // A long run's message may be pages back.
      const latest = await runs.latest(chatId);
      if (latest) ids.add(latest.id);
      for (const { run } of await runs.unfinished()) if (run.chatId === chatId) ids.add(run.id);
    }
    return { ...page, runs: await runs.inOrder([...ids]) };
  }

  /** Changes the queue, then starts whatever can start. */
  #change<T>(work: () => Promise<T>): Promise<T> {
    return this.#inOrder(async () => {
      await this.#host.wakeSoon();
      const result = await work();
      await this.#advance();
      return result;
    });
  }

  async #stopFound(find: () => Promise<RunRecord | undefined>): Promise<void> {
    const active = await this.#change(async () => {
      const record = await find();
      if (record && record.run.id === this.#active?.id) return this.#active;
      if (record) await this.#drop(record);
      return undefined;
    });
    if (!active) return;
    active.stop.abort();
    await active.ended;
    // It may have been giving up the files for a form just then.
    if ((await this.#host.runs.get(active.id)).run.form) await this.stop(active.id);
  }

  async #enqueue(record: RunRecord, key: string | undefined): Promise<void> {
    const { runs } = this.#host;
    await this.#keys.lend(record.run, key);
    // The author's runs whose key is still missing would hold up this one for good, so they make way. Another member's
    // waits for them, or for Stop.
    const keyless = (await runs.unfinished()).filter(
      (other) => !other.run.form && this.#keys.of(other) === undefined && other.run.author.id === record.run.author.id,
    );
    for (const begun of keyless.filter(hasBegun)) {
      begun.run.error = OVERTAKEN;
      await this.#drop(begun);
    }
    this.#keys.keep(record.run.id, key);
    await this.#queue.add(
      record,
      keyless.filter((other) => !hasBegun(other) && !other.run.paused),
    );
  }

  /** Ends a run that is not the active one. */
  async #drop(record: RunRecord): Promise<void> {
    this.#keys.forget(record.run.id);
    if (record.run.status === "queued") await this.#queue.remove(record);
    else if (record.run.form) await this.#queue.closeForm(record);
    else if (isUnfinished(record.run))
      await new Driver(this.#host, this.#loop, record, "", AbortSignal.abort()).drive();
  }

  async #advance(): Promise<void> {
    const { runs, wakeSoon } = this.#host;
    await this.#queue.closePassedForms();
    if (this.#active) return wakeSoon();
    const record = await this.#queue.next();
    if (!record) return;
    const { run } = record;
    const { pipeline } = record.progress;
    const key = this.#keys.of(record);
    if (key !== undefined) await wakeSoon();
    const status = key === undefined ? "needs_key" : "running";
    if (run.status !== status) {
      const { KEY_WAIT_SECONDS, APP_RUN_SECONDS } = this.#host.settings;
      if (pipeline) pipeline.dueAt = clock.now() + 1000 * (key === undefined ? KEY_WAIT_SECONDS : APP_RUN_SECONDS);
      run.status = status;
      await runs.save(record);
    }
    const msLeft = pipeline?.dueAt === undefined ? undefined : pipeline.dueAt - clock.now();
    if (key === undefined && (msLeft === undefined || msLeft > 0))
      return msLeft ? this.#host.wakeWithin(msLeft) : undefined;

    this.#host.workFor(run.author.id);
    const stop = new AbortController();
    const expire = () => stop.abort(new RunTimeout(key === undefined ? KEY_NEVER_CAME : TOOK_TOO_LONG));
    if (msLeft !== undefined && msLeft <= 0) expire();
    const cancelTimer = msLeft === undefined ? undefined : clock.after(Math.max(0, msLeft), expire);
    const ended = new Driver(this.#host, this.#loop, record, key ?? "", stop.signal).drive().finally(() => {
      cancelTimer?.();
      this.#keys.forget(run.id);
      this.#active = undefined;
    });
    this.#active = { id: run.id, stop, ended };
    // A driver that could not even store its end is left to the alarm, so that it does not spin.
    ended.then(() => this.wake()).catch(console.error);
  }
}

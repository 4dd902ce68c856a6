import pLimit from "p-limit";
import type { Caller } from "../protocol/accounts.ts";
import type { MessageBody, ResumeBody } from "../protocol/api.ts";
import type { Stage } from "../protocol/app-runs.ts";
import { type ChatPage, MAIN_CHAT, type Run } from "../protocol/chat.ts";
import { randomId } from "../protocol/digest.ts";
import { ApiError } from "../protocol/errors.ts";
import { withoutSecret } from "../protocol/redact.ts";
import { findAttachment } from "../workspace/attachments.ts";
import { Driver, Overdue, titleOf } from "./driver.ts";
import { Engine } from "./engine.ts";
import { readItems } from "./feed.ts";
import type { AgentHost } from "./host.ts";
import { checkModel, keyRequired } from "./models/admission.ts";
import { defaultKey, sharesKey } from "./models/keys.ts";
import { NO_USAGE, type RunRecord } from "./records/runs.ts";
import { wasAdmitted } from "./turns.ts";

const MAX_UNFINISHED_RUNS = 20;

const KEY_NEVER_CAME =
  "The run lost its model key in a restart, and expired before it was sent again (KEY_WAIT_SECONDS).";
const TOOK_TOO_LONG = "The run took longer than it may (APP_RUN_SECONDS). Its work so far is in the project.";

const freshCounts = () => ({ repairs: [], checksCutShort: 0, repliesCutShort: 0, startedAfresh: false });

/** These stages of a pipeline call no model, so they go on after a restart without its key. */
const KEYLESS_STAGES: (Stage | undefined)[] = ["deploy", "smoke", "save"];

export interface AppOrder {
  runId: string;
  repoName?: string;
}

/** A project's agent: a queue of runs, of which one at a time has the files. */
export class Agent {
  readonly #host: AgentHost;
  readonly #engine: Engine;
  /** People's keys, by run. This is the only place that holds them, and each goes when its run ends. */
  readonly #keys = new Map<string, string>();
  /** Changes to the queue happen one at a time. The active run's record belongs to its driver. */
  readonly #inOrder = pLimit(1);
  #active: { id: string; stop: AbortController; ended: Promise<void> } | undefined;

  constructor(host: AgentHost) {
    this.#host = host;
    this.#engine = new Engine(host);
  }

  /** Queues a message, and gives its run's id. With `app`, the run is a pipeline. */
  send(caller: Caller, body: MessageBody, key: string | undefined, app?: AppOrder): Promise<string> {
    return this.#inOrder(async () => {
      const { project, settings, chats, runs } = this.#host;
      const { model, attachments = [], maxSteps = settings.MAX_RUN_STEPS, maxCost = settings.MAX_RUN_COST } = body;
      const chat = await chats.get(body.chatId ?? MAIN_CHAT);
      checkModel(caller, model, key, settings);
      for (const id of attachments) await findAttachment(project.sql, id);
      if ((await runs.unfinished()).length >= MAX_UNFINISHED_RUNS) {
        throw new ApiError("limit_reached", `At most ${MAX_UNFINISHED_RUNS} messages can wait in a project`);
      }

      const id = app?.runId ?? `${project.id}-${randomId(6)}`;
      const text = withoutSecret(body.text.toWellFormed(), key ?? "");
      const author = { id: caller.id, name: caller.name };
      const outcome = { verified: false, checks: [], warnings: [], changes: [], usage: NO_USAGE };
      const record: RunRecord = {
        run: { id, chatId: chat.id, author, text, attachments, model, status: "queued", steer: body.steer, ...outcome },
        progress: {
          ...freshCounts(),
          turnNumber: 0,
          turn: { kind: "message" },
          ownKey: key !== undefined,
          countedFrom: NO_USAGE,
          limits: { maxSteps, maxCost },
          pipeline: app && { stage: "plan", stages: ["plan"], repoName: app.repoName },
        },
      };
      if (chat.title === null) await chats.update(chat.id, { title: titleOf(text) });
      await this.#enqueue(record, key);
      return id;
    });
  }

  /** Has a queued message steer. One that has begun meanwhile is left as it is. */
  steer(runId: string): Promise<void> {
    return this.#inOrder(async () => {
      const { runs } = this.#host;
      const record = await runs.get(runId);
      if (record.run.status !== "queued") return;
      record.run.steer = true;
      await runs.save(record);
      await runs.letSteersAhead();
    });
  }

  /** Resolves once the run has ended. */
  async stop(runId: string): Promise<void> {
    const active = await this.#inOrder(async () => {
      if (this.#active?.id === runId) return this.#active;
      await this.#drop(await this.#host.runs.get(runId));
      await this.#advance();
      return undefined;
    });
    active?.stop.abort();
    await active?.ended;
  }

  /** Gives a waiting run its key, or has a chat's last run go on from where it stopped or failed. */
  resume(caller: Caller, runId: string, changes: ResumeBody, key: string | undefined): Promise<void> {
    return this.#inOrder(async () => {
      const { runs, settings } = this.#host;
      const record = await runs.get(runId);
      const { run, progress } = record;
      if (run.author.id !== caller.id)
        throw new ApiError("forbidden", `Only ${run.author.name} can resume this run. Send a message of your own`);
      if (run.status === "done") throw new ApiError("conflict", "This run is done. Send a new message");
      if (run.status !== "stopped" && run.status !== "failed") {
        if (key === undefined && this.#keyOf(record) === undefined) throw keyRequired();
        await this.#lend(run, key);
        return this.#advance();
      }

      checkModel(caller, run.model, key, settings);
      const started = progress.startVersion !== undefined;
      if (started && (await runs.newest(run.chatId, 1))[0]?.run.id !== runId) {
        throw new ApiError("conflict", "The chat has moved on since this run. Send a new message");
      }
      Object.assign(run, {
        status: "queued",
        steer: undefined,
        error: undefined,
        failure: undefined,
      } satisfies Partial<Run>);
      Object.assign(progress, freshCounts(), { ownKey: key !== undefined, countedFrom: run.usage });
      progress.limits = { ...progress.limits, ...changes };
      if (await wasAdmitted(await this.#engine.find(run.chatId), record)) {
        progress.turn = { kind: "continue" };
        progress.turnNumber++;
      }
      await this.#enqueue(record, key);
    });
  }

  /** Takes up whatever a restart left, and keeps an alarm set for as long as a run is under way. */
  wake(): Promise<void> {
    return this.#inOrder(() => this.#advance());
  }

  async page(chatId: string, upTo?: number): Promise<ChatPage> {
    const { runs } = this.#host;
    const conversation = await this.#engine.find(chatId);
    const page = conversation
      ? await readItems(await this.#engine.harness(), conversation, upTo)
      : { items: [], before: null };
    const ids = new Set(page.items.flatMap((item) => (item.kind === "user" ? item.runId : [])));
    if (upTo === undefined) {
      // A long run's message may be pages back.
      for (const { run } of [...(await runs.newest(chatId, 1)), ...(await runs.unfinished())])
        if (run.chatId === chatId) ids.add(run.id);
    }
    return { ...page, runs: await runs.inOrder([...ids]) };
  }

  #keyOf({ run, progress }: RunRecord): string | undefined {
    if (KEYLESS_STAGES.includes(progress.pipeline?.stage)) return "";
    return progress.ownKey ? this.#keys.get(run.id) : defaultKey(run.model, this.#host.settings);
  }

  /** Gives a key to the same author's runs that lost theirs for the same provider. */
  async #lend({ author, model }: Run, key: string | undefined): Promise<void> {
    for (const record of await this.#host.runs.unfinished()) {
      if (key === undefined || this.#keyOf(record) !== undefined || !sharesKey(record.run.model, model)) continue;
      if (record.run.author.id !== author.id) continue;
      this.#keys.set(record.run.id, key);
      record.progress.ownKey = true;
      await this.#host.runs.save(record);
    }
  }

  async #enqueue(record: RunRecord, key: string | undefined): Promise<void> {
    const { runs } = this.#host;
    await this.#host.wakeSoon();
    await this.#lend(record.run, key);
    // A run whose key is still missing would hold up this one for good. Another member's waits for them, or for Stop.
    for (const waiting of await runs.unfinished())
      if (this.#keyOf(waiting) === undefined && waiting.run.author.id === record.run.author.id)
        await this.#drop(waiting);
    if (key !== undefined) this.#keys.set(record.run.id, key);
    await runs.save(record);
    if (record.run.steer) await runs.letSteersAhead();
    await this.#advance();
  }

  /** Ends a run that is not the active one. */
  async #drop(record: RunRecord): Promise<void> {
    const { status, id } = record.run;
    this.#keys.delete(id);
    if (status !== "queued" && status !== "running" && status !== "needs_key") return;
    if (status !== "queued") return new Driver(this.#host, this.#engine, record, "", AbortSignal.abort()).drive();
    record.run.status = "stopped";
    await this.#host.runs.save(record);
  }

  async #advance(): Promise<void> {
    const { runs, wakeSoon } = this.#host;
    if (this.#active) return wakeSoon();
    const [record] = await runs.unfinished();
    if (!record) return;
    const { run } = record;
    const { pipeline } = record.progress;
    const key = this.#keyOf(record);
    if (key !== undefined) await wakeSoon();
    const status = key === undefined ? "needs_key" : "running";
    if (run.status !== status) {
      const { KEY_WAIT_SECONDS, APP_RUN_SECONDS } = this.#host.settings;
      if (pipeline) pipeline.dueAt = Date.now() + 1000 * (key === undefined ? KEY_WAIT_SECONDS : APP_RUN_SECONDS);
      run.status = status;
      await runs.save(record);
    }
    const msLeft = pipeline?.dueAt === undefined ? undefined : pipeline.dueAt - Date.now();
    if (key === undefined && (msLeft === undefined || msLeft > 0))
      return msLeft ? this.#host.wakeWithin(msLeft) : undefined;

    this.#host.workFor(run.author.id);
    const stop = new AbortController();
    const expire = () => stop.abort(new Overdue(key === undefined ? KEY_NEVER_CAME : TOOK_TOO_LONG));
    if (msLeft !== undefined && msLeft <= 0) expire();
    const timer = msLeft !== undefined && setTimeout(expire, Math.max(0, msLeft));
    const ended = new Driver(this.#host, this.#engine, record, key ?? "", stop.signal).drive().finally(() => {
      if (timer) clearTimeout(timer);
      this.#keys.delete(run.id);
      this.#active = undefined;
    });
    this.#active = { id: run.id, stop, ended };
    // A driver that could not even store its end is left to the alarm, so that it does not spin.
    ended.then(() => this.wake()).catch(console.error);
  }
}

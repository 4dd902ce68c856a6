import { RpcTarget } from "cloudflare:workers";
import type { Agent } from "../agent/agent.ts";
import type { AgentHost } from "../agent/host.ts";
import type { MessageRequest } from "../agent/new-run.ts";
import { ChatStore } from "../agent/records/chats.ts";
import { RunStore } from "../agent/records/runs.ts";
import { readScreenshot } from "../checks/screenshots.ts";
import type { Caller } from "../protocol/accounts.ts";
import type { ResumeBody } from "../protocol/api.ts";
import type { Attachment, ChatPage, ChatSummary, Run, RunUsage } from "../protocol/chat.ts";
import type { ProjectEvent } from "../protocol/events.ts";
import type { AnswerBody } from "../protocol/forms.ts";
import type { EditBody } from "../protocol/queue.ts";
import { readAttachment, storeAttachment } from "../workspace/attachments.ts";
import type { Versions } from "../workspace/versions.ts";
import type { Alarm } from "./alarm.ts";
import type { OpenProject } from "./open-project.ts";
import type { Pages } from "./pages.ts";

/** While a run is under way the alarm rings this often. That keeps the object in memory, and restarts it after a crash. */
const HEARTBEAT_MS = 5000;

interface ChatsOptions extends Pick<AgentHost, "nameIfUnnamed" | "pushToNewRepo"> {
  storage: DurableObjectStorage;
  pages: Pages;
  alarm: Alarm;
}

/** A project's chats. The agent's code is loaded only once there is a message. */
export class Chats extends RpcTarget {
  readonly runs: RunStore;
  readonly #chats: ChatStore;
  readonly #project: OpenProject;
  readonly #versions: Versions;
  readonly #options: ChatsOptions;
  #loading: Promise<Agent> | undefined;
  #eventsSent = 0;
  /** Users whose message has a slot, or is about to, and is not stored yet. */
  readonly #starting: string[] = [];

  constructor(project: OpenProject, versions: Versions, options: ChatsOptions) {
    super();
    this.#project = project;
    this.#versions = versions;
    this.#options = options;
    this.#chats = new ChatStore(project.sql, () => this.#send({ type: "chats" }));
    this.runs = new RunStore(project.sql, (run) => this.#send({ type: "run", run }, run.chatId));
  }

  #send(event: ProjectEvent, chatId?: string): void {
    this.#eventsSent++;
    this.#options.pages.send(event, chatId);
  }

  #agent(): Promise<Agent> {
    const { storage, alarm, nameIfUnnamed, pushToNewRepo } = this.#options;
    this.#loading ??= import("../agent/agent.ts").then(async ({ Agent }) => {
      let author = this.#project.record.fields.ownerId;
      const project = this.#project.as("agent", () => author);
      const agent = new Agent({
        storage,
        settings: project.settings(),
        project,
        workspace: this.#versions.filesFor("agent"),
        versions: this.#versions,
        chats: this.#chats,
        runs: this.runs,
        workFor(accountId) {
          author = accountId;
        },
        send: (event, chatId) => this.#send(event, chatId),
        wakeSoon: () => alarm.ringWithin(HEARTBEAT_MS),
        wakeWithin: (ms) => alarm.ringWithin(ms),
        nameIfUnnamed,
        pushToNewRepo,
      });
      await agent.wake();
      return agent;
    });
    return this.#loading;
  }

  async wake(): Promise<void> {
    if ((await this.runs.unfinished()).length > 0) await (await this.#agent()).wake();
  }

  /** Outside the agent's own queue, since the Account may ask any of the user's projects whether it is busy. */
  async #inSlot<T>(accountId: string, start: (agent: Agent) => Promise<T>): Promise<T> {
    this.#starting.push(accountId);
    try {
      await this.#project.account(accountId).claimRunSlot(this.#project.record.fields.id);
      return await start(await this.#agent());
    } finally {
      this.#starting.splice(this.#starting.indexOf(accountId), 1);
    }
  }

  /** A queue that is held, or waits for a key, takes no slot. */
  async isBusyFor(accountId: string): Promise<boolean> {
    if (this.#starting.includes(accountId)) return true;
    if (!this.#loading) await this.wake();
    const queue = await this.runs.moving();
    return queue[0]?.status !== "needs_key" && queue.some(({ author }) => author.id === accountId);
  }

  send(request: MessageRequest): Promise<string> {
    return this.#inSlot(request.caller.id, (agent) => agent.send(request));
  }

  /** Stops every unfinished run that matches, the queued ones first. */
  async stopAll(matches: (run: Run) => boolean): Promise<void> {
    for (const { run } of (await this.runs.unfinished()).reverse()) if (matches(run)) await this.stop(run.id);
  }

  async run(runId: string): Promise<Run> {
    // After a restart, a run is stored as running although it may now lack its key.
    if (!this.#loading) await this.wake();
    return (await this.runs.get(runId)).run;
  }

  async stop(runId: string): Promise<Run> {
    await (await this.#agent()).stop(runId);
    return this.run(runId);
  }

  async halt(runId: string): Promise<Run> {
    await (await this.#agent()).halt(runId);
    return this.run(runId);
  }

  async resumeQueue(caller: Caller, chatId: string): Promise<void> {
    await this.find(chatId);
    await this.#inSlot(caller.id, (agent) => agent.resumeQueue(chatId));
  }

  async edit(caller: Caller, runId: string, edit: EditBody, key: string | undefined): Promise<Run> {
    await this.#inSlot(caller.id, (agent) => agent.edit(caller, runId, edit, key));
    return this.run(runId);
  }

  async steer(runId: string): Promise<Run> {
    const { paused, author } = await this.run(runId);
    const steer = (agent: Agent) => agent.steer(runId);
    await (paused ? this.#inSlot(author.id, steer) : steer(await this.#agent()));
    return this.run(runId);
  }

  async resume(caller: Caller, runId: string, limits: ResumeBody, key: string | undefined): Promise<Run> {
    await this.#inSlot(caller.id, (agent) => agent.resume(caller, runId, limits, key));
    return this.run(runId);
  }

  async answer(caller: Caller, runId: string, answer: AnswerBody, key: string | undefined): Promise<Run> {
    await this.#inSlot(caller.id, (agent) => agent.answer(caller, runId, answer, key));
    return this.run(runId);
  }

  usage(): Promise<RunUsage> {
    return this.runs.totalUsage();
  }

  list(): Promise<ChatSummary[]> {
    return this.#chats.list();
  }

  async find(chatId: string): Promise<ChatSummary> {
    const { id, title } = await this.#chats.get(chatId);
    return { id, title };
  }

  create(title: string | null): Promise<ChatSummary> {
    return this.#chats.create(title);
  }

  async rename(chatId: string, title: string): Promise<ChatSummary> {
    await this.#chats.update(chatId, { title });
    return this.find(chatId);
  }

  /** The main chat is emptied, and stays. */
  async delete(chatId: string): Promise<void> {
    await this.find(chatId);
    await this.stopAll((run) => run.chatId === chatId);
    await (await this.#agent()).deleteChat(chatId);
    this.#send({ type: "chat", page: { items: [], runs: [], before: null } }, chatId);
  }

  async page(chatId: string, before?: number): Promise<ChatPage> {
    await this.find(chatId);
    if ((await this.runs.newest(chatId, 1)).length === 0) return { items: [], runs: [], before: null };
    return (await this.#agent()).page(chatId, before);
  }

  /** Opens a page's socket. The chat is read again if an event went by meanwhile, so the page misses none. */
  async join(chatId: string, caller: Caller): Promise<Response> {
    for (;;) {
      const sent = this.#eventsSent;
      const page = await this.page(chatId);
      if (sent !== this.#eventsSent) continue;
      const project = this.#project.record.state;
      return this.#options.pages.accept(chatId, caller, [
        { type: "chat", page },
        { type: "project", project },
      ]);
    }
  }

  attach(bytes: Uint8Array): Promise<Attachment> {
    return storeAttachment(this.#project.sql, bytes);
  }

  attachment(id: string) {
    return readAttachment(this.#project.sql, id);
  }

  screenshot(id: string): Promise<Uint8Array<ArrayBuffer> | undefined> {
    return readScreenshot(this.#project.sql, id);
  }
}

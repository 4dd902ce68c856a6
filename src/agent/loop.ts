import { BACKGROUND_CONTEXT as context } from "@earendil-works/chord/context";
import { createModels } from "@earendil-works/pi-ai/models";
import {
  type Conversation,
  type ConversationId,
  createRegistry,
  defineExtension,
  Harness,
} from "@earendil-works/pi-durable";
import { openDurableObjectSqliteStorage } from "@earendil-works/pi-durable/storage/sqlite/cloudflare";
import { redact } from "../lib/redact.ts";
import { messageOf } from "../protocol/errors.ts";
import { holdForm } from "./forms.ts";
import type { AgentHost } from "./host.ts";
import type { Connection } from "./models/connection.ts";
import { CLIENT_IDENTITY } from "./models/request.ts";
import { promptSections } from "./prompt.ts";
import type { RunRecord } from "./records/runs.ts";
import { eraseOrphanedTranscripts, PI_PREFIX } from "./records/transcripts.ts";
import { createAskTool } from "./tools/ask.ts";
import { ChatShell } from "./tools/chat-shell.ts";
import { createTools, type ToolContext } from "./tools/index.ts";
import { createPictureTools } from "./tools/pictures.ts";

const MAX_RESULT_CHARACTERS = 30_000;

const compactionFor = (contextWindow: number) => ({
  reserveTokens: Math.min(32_000, Math.floor(contextWindow * 0.4)),
  keepRecentTokens: Math.min(20_000, Math.floor(contextWindow * 0.15)),
  // A summary in the background could outlast the run, and so its key.
  backgroundTokens: 0,
});

/** What the model is given for a turn. `build` is the chat's tools, with no `deploy` in the shell. */
export interface TurnOptions {
  tools: "chat" | "build" | "pictures" | "none";
  /** Adds the tool `ask`. */
  mayAsk?: boolean;
  instructions?: string;
  maxRounds?: number;
}

/** pi-durable, set up for one project. It works for one run at a time, with that run's model and chat. */
export class AgentLoop {
  readonly #host: AgentHost;
  readonly #shells = new Map<string, ChatShell>();
  #harness: Promise<Harness> | undefined;
  readonly #fileTools = createTools(() => this.#toolContext());
  readonly #pictureTools = createPictureTools(() => this.#toolContext());
  readonly #askTool = createAskTool((form) => holdForm(this.#host, this.#current().record, form));
  #run: { record: RunRecord; connection: Connection; mayDeploy: boolean } | undefined;

  constructor(host: AgentHost) {
    this.#host = host;
  }

  /** Opening runs nothing: work that a crash cut short goes on only once a run waits for it. */
  harness(): Promise<Harness> {
    if (this.#harness) return this.#harness;
    const opened = this.#open();
    // A storage error closes a harness for good, and a new one finds the history intact.
    const forget = () => {
      this.#harness = undefined;
    };
    opened.then(({ closed }) => closed).then(forget, forget);
    this.#harness = opened;
    return opened;
  }

  async #open(): Promise<Harness> {
    const registry = createRegistry();
    const tools = [...this.#fileTools, ...this.#pictureTools, this.#askTool];
    registry.install(defineExtension({ name: "builder", tools, sections: promptSections(this.#host) }));
    const storage = await openDurableObjectSqliteStorage(this.#host.storage, { prefix: PI_PREFIX });
    await this.#host.project.sql.transaction(eraseOrphanedTranscripts);
    return Harness.open(
      storage,
      {
        registry,
        models: () => this.#run?.connection.models ?? createModels(),
        identity: CLIENT_IDENTITY,
        settings: () => ({
          toolExecution: "sequential",
          ...(this.#run && {
            retry: this.#run.connection.retries.policy,
            compaction: compactionFor(this.#run.connection.request.model.contextWindow),
          }),
        }),
        onReport: ({ kind, error }) =>
          console.error(`agent: ${kind}: ${redact(messageOf(error), this.#run?.connection.request.key)}`),
      },
      context,
    );
  }

  #current() {
    if (!this.#run) throw new Error("No run is under way");
    return this.#run;
  }

  #toolContext(): ToolContext {
    const { record, connection, mayDeploy } = this.#current();
    const { chatId } = record.run;
    const kept = this.#shells.get(chatId);
    const shell = kept?.mayDeploy === mayDeploy ? kept : new ChatShell(this.#host, chatId, mayDeploy);
    this.#shells.set(chatId, shell);
    const maxCharacters = Math.min(MAX_RESULT_CHARACTERS, Math.floor(connection.request.model.contextWindow / 2));
    return { shell, maxCharacters };
  }

  /** The results of a chat's tools are about to reach the model. */
  async deliverResults(chatId: string): Promise<void> {
    await this.#shells.get(chatId)?.readings.deliver();
  }

  /** A chat's transcript, if a run has made one. */
  async find(chatId: string): Promise<Conversation | undefined> {
    const { conversation } = await this.#host.chats.get(chatId);
    return conversation === null
      ? undefined
      : (await this.harness()).conversation(conversation as ConversationId, context);
  }

  /** Gives the loop to a run, until `release`. */
  async take(record: RunRecord, connection: Connection): Promise<Conversation> {
    const { chatId } = record.run;
    this.#run = { record, connection, mayDeploy: false };
    let conversation = await this.find(chatId);
    if (!conversation) {
      conversation = await (await this.harness()).createConversation({ ownership: { kind: "ownerless" } }, context);
      await this.#host.chats.update(chatId, { conversation: conversation.id });
    }
    const { provider, id, reasoning } = connection.request.model;
    const thinkingLevel = reasoning ? "medium" : "off";
    // A stored policy for compaction would win over the settings, which follow the context as the run finds it out.
    await conversation.configure({ model: { provider, modelId: id }, thinkingLevel, compaction: null }, context);
    return conversation;
  }

  /** A tool that is left out is not only hidden: pi refuses a call to it. */
  configure(conversation: Conversation, { tools: kind, mayAsk, instructions, maxRounds }: TurnOptions): Promise<void> {
    if (this.#run) this.#run.mayDeploy = kind === "chat";
    const sets = { chat: this.#fileTools, build: this.#fileTools, pictures: this.#pictureTools, none: [] };
    const tools = mayAsk ? [...sets[kind], this.#askTool] : sets[kind];
    return conversation.configure({ tools, instructions: instructions ?? null, maxTurns: maxRounds ?? null }, context);
  }

  /** Drops a deleted chat's shell, and what its model had read. */
  forget(chatId: string): void {
    this.#shells.delete(chatId);
  }

  release(): void {
    this.#run = undefined;
  }
}

import type {
  AssistantMessage,
  AssistantMessageEvent,
  Models,
  ProviderStreams,
  SimpleStreamOptions,
  TranscriptContext,
} from "@earendil-works/pi-ai";
import { createModels, createProvider } from "@earendil-works/pi-ai/models";
import { createAssistantMessageEventStream } from "@earendil-works/pi-ai/utils/event-stream";
import { redact } from "../../lib/redact.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { Pictures } from "../pictures.ts";
import { adjustedFor } from "./adjustments.ts";
import type { Habits } from "./completions/stream.ts";
import { HELD_BACK, REPEATING } from "./errors.ts";
import { classifyFailure, errorOf } from "./failures.ts";
import { hasReasoning, markReasoningDropped, replayable, STALE_REASONING, withoutReasoning } from "./history.ts";
import { loopIn } from "./repeats.ts";
import { failedReply, type Listener, type ModelRequest, requestReply } from "./request.ts";
import { Retries } from "./retries.ts";
import { CustomWindow } from "./window.ts";

/** How often a refused request is changed and sent again at once. */
const MAX_CHANGES = 4;

export interface Meter {
  /** Asked before each request. */
  mayAsk(): Promise<boolean>;
  record(reply: AssistantMessage, contextWindow: number): Promise<void>;
}

interface RunHooks extends Pick<Listener, "onSilence"> {
  beforeRequest(): Promise<void>;
}

/** One run's way to its model. Every request passes through it, those for summaries included. */
export class Connection {
  /** Its model changes as the run finds out what the server takes. */
  readonly request: ModelRequest;
  readonly retries = new Retries();
  wasHeldBack = false;
  readonly #meter: Meter;
  readonly #pictures: Pictures;
  readonly #hooks: RunHooks;
  readonly #window: CustomWindow | undefined;
  readonly #habits: Habits = { unmarkedEnds: 0 };

  constructor(request: ModelRequest, meter: Meter, pictures: Pictures, hooks: RunHooks) {
    this.request = request;
    this.#meter = meter;
    this.#pictures = pictures;
    this.#hooks = hooks;
    this.#window = request.model.provider === "custom" ? new CustomWindow(request) : undefined;
  }

  /** Asks a custom server for the size of its context. */
  async open(signal: AbortSignal): Promise<void> {
    await this.#window?.ask(signal);
    this.#fitWindow();
  }

  /** What pi is given. It knows this one model, and never sees the key. */
  get models(): Models {
    const { request } = this;
    const streamSimple: ProviderStreams["streamSimple"] = (_model, context, options = {}) => {
      const events = createAssistantMessageEventStream();
      let askedMs: number | undefined;
      const listener: Listener = {
        onProgress: (event) => events.push(event),
        onSilence: this.#hooks.onSilence,
        onWaitAsked: (ms) => {
          askedMs = ms;
        },
      };
      this.#ask(context, options, listener)
        .catch((error) => failedReply(request, redact(messageOf(error), request.key)))
        .then((reply) => {
          this.retries.note(reply, askedMs);
          events.push(lastEvent(reply));
        });
      return events;
    };
    const models = createModels();
    models.setProvider(
      createProvider({
        id: request.model.provider,
        auth: { apiKey: { name: "Model key", resolve: async () => ({ auth: {} }) } },
        models: [request.model],
        api: { stream: streamSimple, streamSimple },
      }),
    );
    return models;
  }

  #fitWindow(): void {
    const { model } = this.request;
    this.request.model = { ...model, contextWindow: this.#window?.tokens ?? model.contextWindow };
  }

  async #ask(context: TranscriptContext, options: SimpleStreamOptions, listener: Listener): Promise<AssistantMessage> {
    if (!(await this.#meter.mayAsk())) {
      this.wasHeldBack = true;
      return failedReply(this.request, HELD_BACK);
    }
    const loop = loopIn(context.messages);
    const obstacle = loop ? REPEATING + loop : this.#window?.problem;
    if (obstacle) return failedReply(this.request, obstacle);

    await this.#hooks.beforeRequest();
    const messages = replayable(context.messages);
    const send = (heard: Listener) => this.#sendUntilTaken({ ...context, messages }, options, heard);
    let reply = await send(listener);
    const window = this.#window;
    if (window && reply.stopReason !== "aborted") {
      const error = errorOf(reply);
      if (error === undefined) await window.ask(options.signal);
      else window.noteRefusal(error);
      const sendAgain = () => send({ ...listener, onProgress: () => {} });
      const problem = error === undefined ? await window.check(messages, reply, sendAgain) : window.problem;
      if (problem) reply = { ...failedReply(this.request, problem), usage: reply.usage };
      this.#fitWindow();
    }
    await this.#meter.record(reply, this.request.model.contextWindow);
    return reply;
  }

  /** Sends a request, and again without whatever the provider refuses it for. A refusal costs nothing. */
  async #sendUntilTaken(
    context: TranscriptContext,
    options: SimpleStreamOptions,
    listener: Listener,
  ): Promise<AssistantMessage> {
    let history = context.messages;
    let withheld: string[] = [];
    for (let changes = 0; ; changes++) {
      const { model } = this.request;
      const { messages, shown } = await this.#pictures.fill(history, model, withheld);
      const reply = await requestReply(this.request, this.#habits, { ...context, messages }, options, listener);
      const error = errorOf(reply);
      if (error === undefined) {
        if (withheld.length > 0) await this.#pictures.recordRefused(withheld, model);
        if (history !== context.messages) markReasoningDropped(reply);
        return reply;
      }
      if (reply.content.length > 0 || changes === MAX_CHANGES) return reply;

      const adjusted = adjustedFor(error, model);
      const mayBePictures = classifyFailure(error) === "rejected" || /image|vision/i.test(error);
      if (adjusted) this.request.model = adjusted;
      else if (STALE_REASONING.test(error) && hasReasoning(history, model.id)) history = withoutReasoning(history);
      else if (mayBePictures && shown.length > 0 && withheld.length === 0) withheld = shown;
      else return reply;
    }
  }
}

function lastEvent(reply: AssistantMessage): AssistantMessageEvent {
  const reason = reply.stopReason === "pending" ? "error" : reply.stopReason;
  if (reason === "error" || reason === "aborted") return { type: "error", reason, error: reply };
  return { type: "done", reason, message: reply };
}

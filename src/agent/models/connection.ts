import type {
  AssistantMessage,
  AssistantMessageEvent,
  Models,
  ProviderStreams,
  SimpleStreamOptions,
  TranscriptContext,
  Usage,
} from "@earendil-works/pi-ai";
import { createModels, createProvider } from "@earendil-works/pi-ai/models";
import { createAssistantMessageEventStream } from "@earendil-works/pi-ai/utils/event-stream";
import { redact } from "../../lib/redact.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { Pictures } from "../pictures.ts";
import { classifyFailure, retryableText } from "./failures.ts";
import { failedReply, type ModelRequest, requestReply } from "./request.ts";

/** The error of a request that the run's meter held back. */
const HELD_BACK = "The run ended before this request";

export interface Meter {
  /** Asked before each request. */
  mayAsk(): Promise<boolean>;
  record(usage: Usage): Promise<void>;
}

/** One run's way to its model. Every request passes through it, those for summaries included. */
export class Connection {
  readonly request: ModelRequest;
  /** What pi is given. It knows this one model, and never sees the key. */
  readonly models: Models;
  /** False after a failure that asking again cannot mend. */
  mayRetry = true;
  wasHeldBack = false;
  readonly #meter: Meter;
  readonly #pictures: Pictures;
  readonly #beforeRequest: () => Promise<void>;

  constructor(request: ModelRequest, meter: Meter, pictures: Pictures, beforeRequest: () => Promise<void>) {
    this.#beforeRequest = beforeRequest;
    this.request = request;
    this.#meter = meter;
    this.#pictures = pictures;

    const streamSimple: ProviderStreams["streamSimple"] = (_model, context, options = {}) => {
      const events = createAssistantMessageEventStream();
      this.#ask(context, options, (event) => events.push(event))
        .catch((error) => failedReply(request, redact(messageOf(error), request.key)))
        .then((reply) => events.push(lastEvent(reply)));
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
    this.models = models;
  }

  async #ask(
    context: TranscriptContext,
    options: SimpleStreamOptions,
    onProgress: (event: AssistantMessageEvent) => void,
  ): Promise<AssistantMessage> {
    if (!(await this.#meter.mayAsk())) {
      this.wasHeldBack = true;
      this.mayRetry = false;
      return failedReply(this.request, HELD_BACK);
    }
    await this.#beforeRequest();
    const { model } = this.request;
    const send = async (withheld: string[]) => {
      const { messages, shown } = await this.#pictures.fill(context.messages, model, withheld);
      const reply = await requestReply(this.request, { ...context, messages }, options, onProgress);
      await this.#meter.record(reply.usage);
      reply.errorMessage &&= retryableText(reply.errorMessage);
      const failure = reply.stopReason === "error" ? classifyFailure(reply.errorMessage ?? "") : undefined;
      this.mayRetry = failure === undefined || failure === "unavailable";
      return { reply, shown, failure };
    };

    const { reply, shown, failure } = await send([]);
    const mayBePictures = failure === "rejected" || (failure && /image|vision/i.test(reply.errorMessage ?? ""));
    if (shown.length === 0 || !mayBePictures || reply.content.length > 0) return reply;
    const second = await send(shown);
    if (!second.failure) await this.#pictures.recordRefused(shown, model);
    return second.reply;
  }
}

function lastEvent(reply: AssistantMessage): AssistantMessageEvent {
  const reason = reply.stopReason === "pending" ? "error" : reply.stopReason;
  if (reason === "error" || reason === "aborted") return { type: "error", reason, error: reply };
  return { type: "done", reason, message: reply };
}

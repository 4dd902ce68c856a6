import type {
  AssistantMessage,
  AssistantMessageEvent,
  SimpleStreamOptions,
  TranscriptContext,
} from "@earendil-works/pi-ai";
import { clock } from "../../lib/clock.ts";
import { redact } from "../../lib/redact.ts";
import { clip } from "../../lib/words.ts";
import type { ResolvedModel } from "./catalog.ts";
import { maxTokensOf, withExtras } from "./completions/payload.ts";
import { CompletionsStream, type Habits } from "./completions/stream.ts";
import { MAX_REPLY_BYTES, NEVER_BEGAN, STALLED, TOO_LARGE } from "./errors.ts";
import { mendReply, replyViewer } from "./replies.ts";
import { waitAskedBy } from "./retries.ts";

const MAX_ERROR_CHARACTERS = 2000;

/** The person hears of a silence after this share of the time that it may last. */
const SHARE_BEFORE_NOTICE = 1 / 4;

/** By default, the headers of a request name pi. */
export const CLIENT_IDENTITY = { userAgent: { custom: "capsule-builder" }, attribution: null };

export interface ModelRequest extends ResolvedModel {
  key: string;
  idleSeconds: number;
}

export interface Listener {
  onProgress(event: AssistantMessageEvent): void;
  /** A silence has grown long, or has ended. */
  onSilence(isSilent: boolean): void;
  /** A refusal has said when to ask again. */
  onWaitAsked(ms: number | undefined): void;
}

export function failedReply({ model }: ResolvedModel, errorMessage: string): AssistantMessage {
  const none = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  return {
    role: "assistant",
    content: [],
    api: model.api,
    provider: model.provider,
    model: model.id,
    usage: { ...none, totalTokens: 0, cost: { ...none, total: 0 } },
    stopReason: "error",
    errorMessage,
    timestamp: clock.now(),
  };
}

const storedSize = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

/** Times the gaps between a provider's events. */
function watchSilence(idleMs: number, listener: Listener, giveUp: (error: string) => void) {
  let cancelTimer = () => {};
  let isNoticed = false;
  function stop() {
    cancelTimer();
    if (isNoticed) listener.onSilence(false);
    isNoticed = false;
  }
  function restart(error: string) {
    stop();
    cancelTimer = clock.after(idleMs * SHARE_BEFORE_NOTICE, () => {
      isNoticed = true;
      listener.onSilence(true);
      cancelTimer = clock.after(idleMs * (1 - SHARE_BEFORE_NOTICE), () => giveUp(error));
    });
  }
  restart(NEVER_BEGAN);
  return { heard: () => restart(STALLED), stop };
}

/** One request to a provider. The reply is safe to store: it is of a bounded size, and its error holds no secret. */
export async function requestReply(
  request: ModelRequest,
  habits: Habits,
  context: TranscriptContext,
  options: SimpleStreamOptions,
  listener: Listener,
): Promise<AssistantMessage> {
  const { model } = request;
  const completions = model.api === "openai-completions" ? new CompletionsStream(habits) : undefined;
  const cutOff = new AbortController();
  const silence = watchSilence(request.idleSeconds * 1000, listener, (error) => cutOff.abort(error));

  try {
    const events = request.streams.streamSimple(model, context, {
      ...options,
      maxTokens: Math.min(options.maxTokens ?? model.maxTokens, model.maxTokens),
      // The client library insists on a key, even for a server that takes none.
      apiKey: request.key || "none",
      signal: AbortSignal.any([cutOff.signal, ...(options.signal ? [options.signal] : [])]),
      onProviderStreamEvent: silence.heard,
      onPayload(payload) {
        if (!completions) return payload;
        completions.maxTokens = maxTokensOf(payload);
        return withExtras(payload, context.messages, model.id);
      },
      async fetch(input, init) {
        const response = await fetch(input, init);
        listener.onWaitAsked(response.ok ? undefined : waitAskedBy(response.headers));
        return completions?.mend(response) ?? response;
      },
    });
    const view = replyViewer();
    let size = 0;
    for await (const event of events) {
      if ("delta" in event) size += storedSize(event.delta) - 2;
      if (size > MAX_REPLY_BYTES) cutOff.abort(TOO_LARGE);
      if (cutOff.signal.aborted) break;
      if ("partial" in event) listener.onProgress({ ...event, partial: view(event.partial) });
    }
    if (cutOff.signal.aborted) return failedReply(request, cutOff.signal.reason);

    const reply = await events.result();
    // Diagnostics quote the provider, and so may quote the key.
    delete reply.diagnostics;
    if (reply.errorMessage) reply.errorMessage = clip(redact(reply.errorMessage, request.key), MAX_ERROR_CHARACTERS);
    if (completions && (reply.stopReason === "stop" || reply.stopReason === "toolUse"))
      reply.content = [...reply.content.filter(({ type }) => type !== "toolCall"), ...completions.calls.finish()];
    mendReply(reply, context.messages);
    return storedSize(reply) > MAX_REPLY_BYTES ? { ...failedReply(request, TOO_LARGE), usage: reply.usage } : reply;
  } finally {
    silence.stop();
  }
}

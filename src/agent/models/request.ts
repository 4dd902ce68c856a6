import type {
  AssistantMessage,
  AssistantMessageEvent,
  SimpleStreamOptions,
  TranscriptContext,
} from "@earendil-works/pi-ai";
import { clock } from "../../lib/clock.ts";
import { randomId } from "../../lib/digest.ts";
import { redact } from "../../lib/redact.ts";
import { clip } from "../../lib/words.ts";
import { formatMegabytes } from "../../protocol/limits.ts";
import type { ResolvedModel } from "./catalog.ts";

/** A reply is stored as one value, and a value that is too large would close the whole store. */
const MAX_REPLY_BYTES = 1_000_000;
const MAX_ERROR_CHARACTERS = 2000;

const TOO_LARGE = `The model's reply was larger than ${formatMegabytes(MAX_REPLY_BYTES)}, so it was dropped`;
const SILENT = "The model went silent, and the request timed out";

export interface ModelRequest extends ResolvedModel {
  key: string;
  idleSeconds: number;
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

/** Results find their calls by id, and some servers repeat one or send none. */
function nameCalls({ content }: AssistantMessage): void {
  const seen = new Set([""]);
  for (const call of content.filter((part) => part.type === "toolCall")) {
    if (seen.has(call.id)) call.id = `call_${randomId(8)}`;
    seen.add(call.id);
  }
}

/** One request to a provider. The reply is safe to store: it is of a bounded size, and its error holds no secret. */
export async function requestReply(
  request: ModelRequest,
  context: TranscriptContext,
  options: SimpleStreamOptions,
  onProgress: (event: AssistantMessageEvent) => void,
): Promise<AssistantMessage> {
  const cutOff = new AbortController();
  let cancelTimer = () => {};
  const restartTimer = () => {
    cancelTimer();
    cancelTimer = clock.after(request.idleSeconds * 1000, () => cutOff.abort(SILENT));
  };

  try {
    restartTimer();
    const events = request.streams.streamSimple(request.model, context, {
      ...options,
      // The client library insists on a key, even for a server that takes none.
      apiKey: request.key || "none",
      signal: AbortSignal.any([cutOff.signal, ...(options.signal ? [options.signal] : [])]),
      onProviderStreamEvent: restartTimer,
    });
    let size = 0;
    for await (const event of events) {
      if ("delta" in event) size += storedSize(event.delta) - 2;
      if (size > MAX_REPLY_BYTES) cutOff.abort(TOO_LARGE);
      if (cutOff.signal.aborted) break;
      if (event.type !== "done" && event.type !== "error") onProgress(event);
    }
    if (cutOff.signal.aborted) return failedReply(request, cutOff.signal.reason);

    const reply = await events.result();
    // Diagnostics quote the provider, and so may quote the key.
    delete reply.diagnostics;
    if (reply.errorMessage) reply.errorMessage = clip(redact(reply.errorMessage, request.key), MAX_ERROR_CHARACTERS);
    if (storedSize(reply) > MAX_REPLY_BYTES) return { ...failedReply(request, TOO_LARGE), usage: reply.usage };
    nameCalls(reply);
    return reply;
  } finally {
    cancelTimer();
  }
}

import { SseDecoder } from "@earendil-works/pi-ai/utils/sse";
import * as z from "zod";
import { MAX_REPLY_BYTES, TOO_LARGE } from "../errors.ts";
import { parseJson } from "../json-values.ts";
import { CallAssembly } from "./calls.ts";
import { Chunk } from "./chunks.ts";

/** An event escapes its arguments once more than a stored reply does. */
const MAX_EVENT_BYTES = 2 * MAX_REPLY_BYTES;

const BROKEN = "The stream was interrupted before the reply ended";

/** By their names in the protocol. Any other reason is an error. */
const FINISH_REASONS: [string, RegExp][] = [
  ["stop", /^(?:stop|stop_sequence|end|end_turn|eos|eos_token|completed?|finished)$/i],
  ["tool_calls", /^(?:tool_calls?|tool_use|function_call)$/i],
  ["length", /^(?:length|model_length|max_(?:output_)?tokens)$/i],
];

/** What a run has seen of its server. */
export interface Habits {
  /** Streams that closed after whole calls with nothing to mark their end, since the last that had a mark. */
  unmarkedEnds: number;
}

const Status = z.object({ code: z.coerce.number().int().min(400).max(599) });

const failure = (message: string) => ({ error: { message } });

/** With its status first, as if it had come in place of the stream. */
const reported = (error: unknown) =>
  failure(`${Status.safeParse(error).data?.code ?? ""} ${JSON.stringify({ error })}`.trim());

/** One reply over Chat Completions. pi-ai reads the protocol strictly, so this rewrites what a server sent to fit it. */
export class CompletionsStream {
  readonly calls = new CallAssembly();
  /** The most tokens that the request asked for. */
  maxTokens: number | undefined;
  readonly #habits: Habits;
  #finishReason = "";
  #outputTokens: number | undefined;
  #hasDeltas = false;
  #isEndMarked = false;

  constructor(habits: Habits) {
    this.#habits = habits;
  }

  mend(response: Response): Response {
    if (!response.ok || !response.body) return response;
    const chunks = this.#chunks(response.body);
    const encoder = new TextEncoder();
    const body = new ReadableStream({
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(encoder.encode(`data: ${JSON.stringify(value)}\n\n`));
      },
      cancel: () => void chunks.return().catch(() => {}),
    });
    return new Response(body, { headers: { "content-type": "text/event-stream" } });
  }

  async *#chunks(body: AsyncIterable<Uint8Array>): AsyncGenerator<object, void> {
    for await (const { isError, data } of eventsIn(body)) {
      if (isError) return yield reported(parseJson(data) ?? data);
      if (data === "[DONE]") {
        this.#isEndMarked = true;
        break;
      }
      // Anything else only keeps the connection open.
      if (!data.startsWith("{")) continue;
      const { data: chunk } = Chunk.safeParse(parseJson(data));
      // To skip a chunk could leave a call that is valid, and lacks its middle.
      if (!chunk) return yield failure(BROKEN);
      const error = chunk.error || chunk.choices?.[0]?.error || (chunk.object === "error" && chunk);
      if (error) return yield reported(error);
      yield this.#rewrite(chunk);
    }
    const reason = this.#ending();
    yield reason ? { choices: [{ delta: {}, finish_reason: reason }] } : failure(BROKEN);
  }

  #rewrite(chunk: Chunk): object {
    this.#outputTokens = chunk.usage?.completion_tokens ?? this.#outputTokens;
    const [choice] = chunk.choices ?? [];
    if (!choice) {
      this.#isEndMarked ||= this.#hasDeltas && Boolean(chunk.usage);
      return chunk;
    }
    const { delta, message, finish_reason: given, ...rest } = choice;
    const reason = FINISH_REASONS.find(([, pattern]) => pattern.test(given))?.[0] ?? given;
    // A later "stop" takes back no other reason.
    if (["", "stop"].includes(this.#finishReason) || !["", "stop", "tool_calls"].includes(reason))
      this.#finishReason = reason || this.#finishReason;

    const content = delta ?? (this.#hasDeltas ? undefined : message);
    this.#hasDeltas ||= Boolean(delta);
    this.#isEndMarked = !this.#hasDeltas && Boolean(message);
    const tool_calls = content?.fragments.map((fragment) => this.calls.add(fragment));
    return { ...chunk, choices: [{ ...rest, delta: { ...content?.said, tool_calls } }] };
  }

  /** Why the reply ended, or nothing if it broke off. */
  #ending(): string | undefined {
    if (this.#finishReason || this.#isEndMarked) this.#habits.unmarkedEnds = 0;
    if (this.#finishReason === "abort") return undefined;
    // vLLM says "tool_calls" of a call that the limit cut, and may even close its JSON.
    if (this.maxTokens !== undefined && this.#outputTokens === this.maxTokens) return "length";
    if (this.#finishReason) return this.#finishReason;
    if (this.calls.isUnfinished) return undefined;
    if (this.#isEndMarked) return "stop";
    // The first such end may be a break between two calls. A second shows that this server ends so.
    if (!this.calls.isEmpty) this.#habits.unmarkedEnds++;
    return this.#habits.unmarkedEnds > 1 ? "stop" : undefined;
  }
}

interface ServerEvent {
  isError: boolean;
  data: string;
}

const plain = ({ event, data }: { event: string | null; data: string }): ServerEvent => ({
  isError: event === "error",
  data: data.trim(),
});

/** Older releases of llama.cpp refuse a request in a field that is no part of the format. */
function refusalIn(opening: string): ServerEvent[] {
  const data = /^error: (.+)/m.exec(opening)?.[1];
  return data ? [{ isError: true, data }] : [];
}

/** A body's events. A server that does not stream sends one, as plain JSON. */
async function* eventsIn(body: AsyncIterable<Uint8Array>): AsyncGenerator<ServerEvent> {
  const decoder = new SseDecoder();
  /** Kept until the first event. */
  let opening: Uint8Array[] | undefined = [];
  let bytesSinceEvent = 0;
  for await (const bytes of body) {
    opening?.push(bytes);
    const events = decoder.push(bytes);
    bytesSinceEvent = events.length > 0 ? 0 : bytesSinceEvent + bytes.length;
    if (bytesSinceEvent > MAX_EVENT_BYTES) throw new Error(TOO_LARGE);
    if (events.length === 0) continue;
    if (opening) yield* refusalIn(Buffer.concat(opening).toString());
    opening = undefined;
    yield* events.map(plain);
  }
  const last = decoder.end().map(plain);
  const text = Buffer.concat(opening ?? []).toString();
  yield* refusalIn(text);
  yield* last.length > 0 ? last : [{ isError: false, data: text.trim() }];
}

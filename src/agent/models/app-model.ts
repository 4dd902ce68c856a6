// An app's way to its model. It is loaded when an app first asks, so it must import nothing of the agent's.
import type { AssistantMessage, ImageContent, Message, TranscriptContext } from "@earendil-works/pi-ai";
import { normalizeContext } from "@earendil-works/pi-ai/utils/transcript";
import { clock } from "../../lib/clock.ts";
import { randomId } from "../../lib/digest.ts";
import { redact, withoutSecret } from "../../lib/redact.ts";
import type { AiConnection, AiTest } from "../../protocol/ai.ts";
import type { AiRequest, AiTurn } from "../../protocol/ai-calls.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { Settings } from "../../protocol/settings.ts";
import { adjustedFor } from "./adjustments.ts";
import { classifyFailure, providerWords, waitNamedIn } from "./failures.ts";
import { costOf, mostCostOf, type PricedModel, pricedModel } from "./prices.ts";
import { CLIENT_IDENTITY, failedReply, type ModelRequest, requestReply } from "./request.ts";

/** Providers scale a picture down to a few thousand tokens. */
const TOKENS_PER_IMAGE = 10_000;
const TOKENS_PER_TURN = 50;
/** How often a refused request is changed and sent again at once. */
const MAX_CHANGES = 2;
/** A visitor may be waiting, so a provider that is busy is asked only once more, and soon. */
const RETRY_MS = { least: 500, most: 5000 };

export type ModelFailure = NonNullable<AiTest["failure"]>;

export type Outcome = ({ text: string; isCutShort: boolean } | { failure: ModelFailure; explanation: string }) & {
  /** Nothing, if that is not known. */
  dollars: number | undefined;
};

const ADVICE: Record<ModelFailure, (provider: string, model: string) => string> = {
  bad_key: (provider) => `${provider} did not accept the key`,
  bad_model: (provider, model) => `${provider} does not offer ${model} to this key, or in this region`,
  quota: (provider) => `The key's quota or credit at ${provider} is used up`,
  unavailable: (provider) => `${provider} is overloaded or out of reach`,
  context: (_, model) => `The request is more than ${model} can read at once`,
  rejected: (provider) => `${provider} refused the request`,
};

function systemOf({ system, schema }: AiRequest): string {
  const format = `Reply with one JSON value that fits this JSON Schema, and with nothing else:\n${JSON.stringify(schema)}`;
  return [system, schema && format].filter(Boolean).join("\n\n");
}

function turnsOf({ messages, prompt, rejected }: AiRequest): AiTurn[] {
  const turns: AiTurn[] = [...messages, { role: "user", content: prompt }];
  if (!rejected) return turns;
  const content = `That does not fit the JSON Schema. ${rejected.problem}. Reply again, with the JSON alone.`;
  return [...turns, { role: "assistant", content: rejected.reply }, { role: "user", content }];
}

/** The model that an owner has connected. It is asked with that connection's key, and never with another. */
export class AppModel {
  readonly #request: ModelRequest & PricedModel;

  constructor(connection: AiConnection, settings: Settings) {
    const idleSeconds = settings.MODEL_IDLE_SECONDS;
    this.#request = { ...pricedModel(connection, settings), key: connection.key, idleSeconds };
  }

  get price(): PricedModel["price"] {
    return this.#request.price;
  }

  get name(): string {
    return `${this.#request.model.name} at ${this.#request.providerName}`;
  }

  get readsImages(): boolean {
    return this.#request.model.input.includes("image");
  }

  /** In dollars. No token is shorter than a byte. */
  mostCostOf(request: AiRequest): number {
    const { model } = this.#request;
    const texts = [systemOf(request), ...turnsOf(request).map(({ content }) => content)];
    const tokens = texts.reduce((sum, text) => sum + Buffer.byteLength(text) + TOKENS_PER_TURN, 0);
    const outputTokens = Math.min(request.maxTokens, model.maxTokens);
    return mostCostOf(model, tokens + request.images.length * TOKENS_PER_IMAGE, outputTokens);
  }

  /** It never rejects, and nothing that it gives holds the key. */
  async ask(request: AiRequest, images: ImageContent[], signal: AbortSignal): Promise<Outcome> {
    const context = this.#contextOf(request, images);
    let [changes, hasWaited] = [0, false];
    for (;;) {
      const { reply, hasBegun, askedMs } = await this.#send(context, request.maxTokens, signal);
      if (reply.stopReason !== "error" && reply.stopReason !== "aborted") return this.#outcomeOf(reply);
      const error = signal.aborted ? "The request timed out" : (reply.errorMessage ?? "");
      // A refusal costs nothing. A request that was given up on may have cost all that it was allowed.
      if (hasBegun || signal.aborted || /timed out/.test(error)) return this.#failureOf(error, undefined);
      const adjusted = changes++ < MAX_CHANGES && adjustedFor(error, this.#request.model);
      if (adjusted) {
        this.#request.model = adjusted;
        continue;
      }
      const waitMs = Math.max(askedMs ?? waitNamedIn(error) ?? 0, RETRY_MS.least);
      if (hasWaited || waitMs > RETRY_MS.most || classifyFailure(error) !== "unavailable")
        return this.#failureOf(error, 0);
      hasWaited = true;
      await clock.wait(waitMs, signal);
      if (signal.aborted) return this.#failureOf(error, 0);
    }
  }

  #contextOf(request: AiRequest, images: ImageContent[]): TranscriptContext {
    const { errorMessage: _, ...blank } = failedReply(this.#request, "");
    const messages = turnsOf(request).map(({ role, content: text }, place): Message => {
      if (role === "assistant") return { ...blank, content: [{ type: "text", text }], stopReason: "stop" };
      const shown = place === request.messages.length ? images : [];
      return { role, content: shown.length > 0 ? [{ type: "text", text }, ...shown] : text, timestamp: clock.now() };
    });
    return normalizeContext({ systemPrompt: systemOf(request) || undefined, messages });
  }

  async #send(context: TranscriptContext, maxTokens: number, signal: AbortSignal) {
    const heard: { hasBegun: boolean; askedMs?: number } = { hasBegun: false };
    const reply = await requestReply(
      this.#request,
      { unmarkedEnds: 0 },
      context,
      // OpenCode Go refuses a request with no session.
      { signal, maxTokens, maxRetries: 0, sessionId: randomId(16), identity: CLIENT_IDENTITY },
      {
        // A provider that is overloaded may say so in a stream that has started, before it has written anything.
        onProgress: ({ type }) => (heard.hasBegun ||= type !== "start"),
        onSilence() {},
        onWaitAsked: (ms) => (heard.askedMs = ms),
      },
    ).catch((error) => failedReply(this.#request, redact(messageOf(error), this.#request.key)));
    return { ...heard, reply };
  }

  #outcomeOf({ content, stopReason, usage }: AssistantMessage): Outcome {
    const { key, model } = this.#request;
    const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
    return {
      text: withoutSecret(text, key).trim(),
      isCutShort: stopReason === "length",
      dollars: costOf(model, usage),
    };
  }

  #failureOf(error: string, dollars: number | undefined): Outcome {
    const { providerName, model } = this.#request;
    const failure = classifyFailure(error);
    return { failure, explanation: `${ADVICE[failure](providerName, model.id)}: ${providerWords(error)}`, dollars };
  }
}

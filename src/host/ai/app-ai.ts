import type { ImageContent } from "@earendil-works/pi-ai";
import pLimit from "p-limit";
import type { AppModel, ModelFailure, Outcome } from "../../agent/models/app-model.ts";
import { clock } from "../../lib/clock.ts";
import { holdMemory, withMemory } from "../../lib/memory.ts";
import { rasterTypeOf } from "../../lib/raster.ts";
import type { AiConnection } from "../../protocol/ai.ts";
import type { AiAnswer } from "../../protocol/ai-calls.ts";
import type { LogLevel } from "../../protocol/app.ts";
import { ApiError, isApiError } from "../../protocol/errors.ts";
import { base64In, notAnImage } from "../../services/ai.ts";
import type { AiCall, AskAi } from "../../services/service.ts";
import { readBlob } from "../../storage/blobs.ts";
import type { HostedApp } from "../hosted-app.ts";
import { findUpload } from "../uploads.ts";
import { allowancesOf } from "./allowances.ts";
import { Spending } from "./spending.ts";

const MAX_AT_ONCE = 8;
/** Less than an action has, so that it can catch the failure and its visitor reads of the AI. */
const AWAITED_SECONDS = 55;
/** A picture is held as bytes, as base64, and in the request as text and as bytes. */
const COPIES_OF_IMAGES = 5;
/** The longest text, with its copies, and a reply. */
const TEXT_BYTES = 2_000_000;

const NOT_CONNECTED = "This app's AI is not set up yet. Its owner connects a model in Publish";
const FAILED = "This app's AI could not answer. The app's log says why";
const TOO_SLOW = "The AI took too long to answer. Try again";
const TOO_DEAR = "This request could cost more than this app may spend on AI in a whole day. Send less";

const stopped = () => new ApiError("refused", "The handler has ended");

/** What a visitor may be told. A provider's own words can name the owner's account and balance. */
const TOLD: Partial<Record<ModelFailure, string>> = {
  unavailable: "The AI is busy or out of reach. Try again in a while",
  context: "This is more than the AI can read at once. Send less",
};

/** `ctx.ai` in a live app and in Preview. */
export class AppAi {
  readonly #app: HostedApp;
  readonly #calls = pLimit(MAX_AT_ONCE);
  #spending: Spending | undefined;

  constructor(app: HostedApp) {
    this.#app = app;
  }

  readonly ask: AskAi = async (call) => {
    const patience = call.isAwaited ? [clock.timeout(AWAITED_SECONDS * 1000)] : [];
    const signal = AbortSignal.any([call.signal, ...patience]);
    return this.#calls(() => this.#ask({ ...call, signal })).catch((error) => {
      if (!signal.aborted || call.signal.aborted) throw error;
      return this.#fail(`No reply came in ${AWAITED_SECONDS} s. Pick a faster model, or ask in a job`, TOO_SLOW);
    });
  };

  async #ask(call: AiCall): Promise<AiAnswer> {
    const { connections, isLive, isVersion } = this.#app;
    const { signal, imageBytes } = call;
    if (signal.aborted) throw stopped();
    // Each member has a Preview of their own for versions, and none of those has a part of the cap.
    const connection = isVersion ? undefined : connections.ai;
    if (!connection && isLive) throw new ApiError("refused", NOT_CONNECTED);
    if (!connection) {
      await this.#log("info", "This is a pretend reply. Preview gives real ones once a model is connected in Publish");
      return { isPretend: true };
    }
    const send = () => this.#send(connection, call);
    if (imageBytes === 0) {
      const lease = holdMemory(TEXT_BYTES);
      return send().finally(lease.release);
    }
    return withMemory(TEXT_BYTES + imageBytes * COPIES_OF_IMAGES, send, signal).catch((error) => {
      throw error === signal.reason ? stopped() : error;
    });
  }

  async #send(connection: AiConnection, { request, visitor, signal }: AiCall): Promise<AiAnswer> {
    const model = await this.#modelOf(connection);
    // The provider's client would leave them out, and the model would make up what they show.
    if (request.images.length > 0 && !model.readsImages) return this.#fail(`${model.name} cannot read images`);
    this.#spending ??= new Spending(this.#app.sql);
    const most = model.mostCostOf(request);
    const allowances = allowancesOf(this.#app, connection, visitor, request.rejected !== undefined);
    const outcome = await this.#spending.spend(allowances, most, async () => {
      const images = await Promise.all(request.images.map((image) => this.#read(image)));
      if (signal.aborted) throw stopped();
      return model.ask(request, images, signal);
    });
    if ("refusedBy" in outcome) {
      const { refusal, advice, dollars } = outcome.refusedBy;
      if (advice) await this.#log("warn", `${advice} This call could cost $${most.toFixed(4)}`);
      if (dollars && most > dollars) throw new ApiError("too_large", TOO_DEAR);
      throw new ApiError("rate_limited", refusal);
    }
    if (signal.aborted) throw stopped();
    return this.#answerOf(outcome, request);
  }

  async #answerOf(outcome: Outcome, { schema, maxTokens }: AiCall["request"]): Promise<AiAnswer> {
    if ("failure" in outcome) return this.#fail(outcome.explanation, TOLD[outcome.failure]);
    const { text, isCutShort } = outcome;
    const cut = `The reply was cut short at ${maxTokens} tokens, the model's reasoning included. Raise maxTokens`;
    if (isCutShort && (schema || !text)) return this.#fail(cut);
    if (!text) return this.#fail("The model's reply was empty");
    if (isCutShort) await this.#log("warn", cut);
    return { text };
  }

  async #modelOf(connection: AiConnection): Promise<AppModel> {
    const { AppModel } = await import("../../agent/models/app-model.ts");
    try {
      return new AppModel(connection, this.#app.settings);
    } catch (error) {
      if (!isApiError(error)) throw error;
      return this.#fail(`The builder no longer offers ${connection.model.id}. Pick another model in Publish`);
    }
  }

  async #read(image: string): Promise<ImageContent> {
    const { sql, space } = this.#app.store;
    const base64 = base64In(image);
    const upload = base64 === undefined ? await findUpload(sql, space, image) : undefined;
    const bytes = upload ? Buffer.from(await readBlob(sql, upload.hash)) : Buffer.from(base64 ?? "", "base64");
    const type = rasterTypeOf(bytes);
    if (!type) throw notAnImage();
    return { type: "image", mimeType: type.contentType, data: bytes.toString("base64") };
  }

  async #fail(cause: string, told = FAILED): Promise<never> {
    await this.#log("error", cause);
    throw new ApiError("refused", told);
  }

  #log(level: LogLevel, message: string): Promise<void> {
    return this.#app.log("server", { at: clock.iso(), level, message: `ctx.ai: ${message}` });
  }
}

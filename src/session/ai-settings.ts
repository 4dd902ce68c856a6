import { RpcTarget } from "cloudflare:workers";
import { sharesKey } from "../agent/models/keys.ts";
import { clock } from "../lib/clock.ts";
import type { AiConnection, AiConnectionBody, AiStatus, AiTest } from "../protocol/ai.ts";
import { AI_SHARES, DEFAULT_AI_LIMITS } from "../protocol/ai-limits.ts";
import { ApiError, isApiError } from "../protocol/errors.ts";
import { within } from "../storage/sql.ts";
import { changeConnections, readConnections } from "./connections.ts";
import type { OpenProject } from "./open-project.ts";

const TEST_REQUEST = { prompt: "Reply with the word OK.", messages: [], images: [], maxTokens: 64 };
const TEST_MS = 30_000;

function changed(before: AiConnection | undefined, body: AiConnectionBody): AiConnection {
  const model = body.model ?? before?.model;
  if (!model) throw new ApiError("bad_request", "model: Choose a model");
  // A key goes only where it was given for, and a price is one model's.
  const kept = before && sharesKey(before.model, model) ? before : undefined;
  const key = body.key ?? kept?.key ?? "";
  if (!key && model.provider !== "custom") throw new ApiError("bad_request", "key: Give a key for this provider");
  const keptPrice = kept?.model.id === model.id ? kept.price : undefined;
  const limits = before ?? DEFAULT_AI_LIMITS;
  const { dailyDollars = limits.dailyDollars, visitorCalls = limits.visitorCalls, price = keptPrice } = body;
  return { model, key, dailyDollars, visitorCalls, price: price ?? undefined };
}

/** The model, the key and the limits of a project's `ctx.ai`. */
export class AiSettings extends RpcTarget {
  readonly #project: OpenProject;

  constructor(project: OpenProject) {
    super();
    this.#project = project;
  }

  async status(): Promise<AiStatus> {
    const { sql, objects, record } = this.#project;
    const { ai } = await readConnections(sql);
    const { dailyDollars, visitorCalls } = ai ?? DEFAULT_AI_LIMITS;
    const live = record.fields.live ? await objects.live().aiSpend() : { dollars: 0, calls: 0 };
    const today = {
      live: { ...live, capDollars: dailyDollars * AI_SHARES.live },
      preview: { ...(await objects.preview().aiSpend()), capDollars: dailyDollars * AI_SHARES.preview },
    };
    // A later release's catalog may lack the model, and the owner must still be able to pick another.
    const known =
      ai && (await this.#modelOf(ai).catch((error) => (isApiError(error) ? undefined : Promise.reject(error))));
    const connected = {
      isConnected: ai !== undefined,
      model: ai?.model,
      hasKey: Boolean(ai?.key),
      price: known?.price,
    };
    return { ...connected, dailyDollars, visitorCalls, today };
  }

  async set(body: AiConnectionBody): Promise<AiStatus> {
    const { sql, settings } = this.#project;
    const { resolveModel } = await import("../agent/models/catalog.ts");
    await sql.transaction(async (transaction) => {
      const ai = changed((await readConnections(transaction)).ai, body);
      resolveModel(ai.model, settings);
      await changeConnections(within(transaction), { ai });
    });
    await this.#project.sendGrants();
    return this.status();
  }

  async remove(): Promise<void> {
    await changeConnections(this.#project.sql, { ai: undefined });
    await this.#project.sendGrants();
  }

  /** One small real call, which no limit counts. */
  async test(): Promise<AiTest> {
    const { ai } = await readConnections(this.#project.sql);
    if (!ai) throw new ApiError("conflict", "No model is connected yet");
    const model = await this.#modelOf(ai);
    const outcome = await model.ask(TEST_REQUEST, [], clock.timeout(TEST_MS));
    if ("failure" in outcome) return { ok: false, failure: outcome.failure, message: outcome.explanation };
    // A model that reasons may use up so few tokens before it says a word.
    if (outcome.text || outcome.isCutShort) return { ok: true, message: `${model.name} answered.` };
    return { ok: false, failure: "rejected", message: `${model.name} took the request, and its reply was empty` };
  }

  async #modelOf(connection: AiConnection) {
    const { AppModel } = await import("../agent/models/app-model.ts");
    return new AppModel(connection, this.#project.settings);
  }
}

import type { Api, Model, Usage } from "@earendil-works/pi-ai";
import { calculateCost } from "@earendil-works/pi-ai/models";
import type { AiConnection, AiStatus } from "../../protocol/ai.ts";
import { ASSUMED_PRICE } from "../../protocol/ai-limits.ts";
import type { Settings } from "../../protocol/settings.ts";
import { type ResolvedModel, resolveModel } from "./catalog.ts";

export interface PricedModel extends ResolvedModel {
  price: NonNullable<AiStatus["price"]>;
}

/** A custom model's price is listed as 0, and a router's as 0 or less. */
const hasPrice = ({ provider, id, cost }: Model<Api>) =>
  (cost.input > 0 && cost.output > 0) || (provider === "openrouter" && /[:/]free$/.test(id));

/** An app's model, with the price at which its calls are counted. */
export function pricedModel({ model: choice, price }: AiConnection, settings: Settings): PricedModel {
  const resolved = resolveModel(choice, settings);
  const { model } = resolved;
  if (!price && hasPrice(model))
    return { ...resolved, price: { input: model.cost.input, output: model.cost.output, source: "catalog" } };
  const { input, output } = price ?? ASSUMED_PRICE;
  const cost = { input, output, cacheRead: input, cacheWrite: input };
  return { ...resolved, model: { ...model, cost }, price: { input, output, source: price ? "owner" : "assumed" } };
}

/** In dollars, at the dearest of its rates. */
export function mostCostOf({ cost }: Model<Api>, inputTokens: number, outputTokens: number): number {
  const rates = [cost, ...(cost.tiers ?? []).filter(({ inputTokensAbove }) => inputTokens > inputTokensAbove)];
  const costs = rates.map((rate) => Math.max(rate.input, rate.cacheWrite) * inputTokens + rate.output * outputTokens);
  return Math.max(...costs) / 1e6;
}

/** Nothing, where the server has not counted. A router may itself say what it has charged. */
export function costOf(model: Model<Api>, usage: Usage): number | undefined {
  const charged = usage.cost.totalFromProvider ? usage.cost.total : 0;
  if (!(usage.output > 0 && usage.input + usage.cacheRead + usage.cacheWrite > 0)) return undefined;
  const dollars = Math.max(charged, calculateCost(model, structuredClone(usage)).total);
  return dollars >= 0 && Number.isFinite(dollars) ? dollars : undefined;
}

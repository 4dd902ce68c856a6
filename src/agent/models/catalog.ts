import type { Api, Model, Provider, ProviderStreams } from "@earendil-works/pi-ai";
import { openAICompletionsApi } from "@earendil-works/pi-ai/api/openai-completions.lazy";
import { anthropicProvider } from "@earendil-works/pi-ai/providers/anthropic";
import { googleProvider } from "@earendil-works/pi-ai/providers/google";
import { openaiProvider } from "@earendil-works/pi-ai/providers/openai";
import { opencodeProvider } from "@earendil-works/pi-ai/providers/opencode";
import { opencodeGoProvider } from "@earendil-works/pi-ai/providers/opencode-go";
import { openrouterProvider } from "@earendil-works/pi-ai/providers/openrouter";
import { ApiError } from "../../protocol/errors.ts";
import { MIN_CONTEXT_TOKENS } from "../../protocol/limits.ts";
import { CATALOG_PROVIDERS, type CatalogProvider, type ModelCatalog, type ModelChoice } from "../../protocol/models.ts";
import type { Settings } from "../../protocol/settings.ts";
import { fallbackKey } from "./keys.ts";

const PROVIDERS = {
  opencode: { create: opencodeProvider, origin: "OPENCODE_ORIGIN" },
  "opencode-go": { create: opencodeGoProvider, origin: "OPENCODE_ORIGIN" },
  anthropic: { create: anthropicProvider, origin: "ANTHROPIC_ORIGIN" },
  openai: { create: openaiProvider, origin: "OPENAI_ORIGIN" },
  google: { create: googleProvider, origin: "GEMINI_ORIGIN" },
  openrouter: { create: openrouterProvider, origin: "OPENROUTER_ORIGIN" },
} satisfies Record<CatalogProvider, { create(): Provider; origin: keyof Settings }>;

/** A larger window is used only this far: every request pays for the whole context, and holds it in memory. */
export const MAX_CONTEXT_TOKENS = 256_000;
/** For a server that does not tell its own. */
const CUSTOM_CONTEXT_TOKENS = 128_000;
/** OpenRouter wants credit for all that a request allows, and some providers count it against a rate limit. */
const MAX_OUTPUT_TOKENS = 32_000;

/** pi-ai also lists models that would refuse every request of ours. */
function isOutOfReach({ provider, id, cost }: Model<Api>): boolean {
  // These answer only through the Batch API, and only through the Interactions API.
  if (provider === "openrouter") return id.endsWith(":batch");
  if (provider === "google") return id.startsWith("deep-research");
  // OpenCode serves its free models to its own client alone. Not all of their names end in `-free`.
  return provider.startsWith("opencode") && cost.input === 0;
}

const offeredModels = (provider: Provider): Model<Api>[] =>
  provider.getModels().filter((model) => !isOutOfReach(model) && model.contextWindow >= MIN_CONTEXT_TOKENS);

export function modelCatalog(settings: Settings): ModelCatalog {
  const providers = CATALOG_PROVIDERS.map((id) => {
    const provider: Provider = PROVIDERS[id].create();
    const models = offeredModels(provider).map(({ id, name, input, contextWindow, cost }) => ({
      id,
      name,
      vision: input.includes("image"),
      contextTokens: contextWindow,
      price: { input: cost.input, output: cost.output },
    }));
    return { id, name: provider.name, hasFallbackKey: fallbackKey(id, settings) !== undefined, models };
  });
  return { default: settings.DEFAULT_MODEL, notice: settings.MODEL_NOTICE, providers };
}

export interface ResolvedModel {
  model: Model<Api>;
  providerName: string;
  /** The context that the person gave for a custom server. */
  statedWindow?: number | undefined;
  streams: Pick<ProviderStreams, "streamSimple">;
}

function customModel({ id, baseUrl, contextTokens }: Extract<ModelChoice, { provider: "custom" }>): ResolvedModel {
  const model: Model<"openai-completions"> = {
    id,
    name: id,
    api: "openai-completions",
    provider: "custom",
    baseUrl: baseUrl.replace(/\/+$/, ""),
    reasoning: false,
    input: ["text", "image"],
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
    contextWindow: Math.min(contextTokens ?? CUSTOM_CONTEXT_TOKENS, MAX_CONTEXT_TOKENS),
    maxTokens: 16_384,
    // The oldest form of the protocol is the one that every compatible server takes.
    compat: { supportsStore: false, supportsDeveloperRole: false, maxTokensField: "max_tokens" },
  };
  return { model, providerName: new URL(baseUrl).host, statedWindow: contextTokens, streams: openAICompletionsApi() };
}

export function resolveModel(choice: ModelChoice, settings: Settings): ResolvedModel {
  if (choice.provider === "custom") return customModel(choice);
  const { create, origin: originSetting } = PROVIDERS[choice.provider];
  const provider: Provider = create();
  const listed = offeredModels(provider).find(({ id }) => id === choice.id);
  if (!listed) {
    throw new ApiError("bad_request", `model: ${provider.name} has no model "${choice.id}". See GET /v1/models`);
  }
  const origin = settings[originSetting]?.replace(/\/+$/, "");
  const model = {
    ...listed,
    baseUrl: origin ? origin + listed.baseUrl.slice(new URL(listed.baseUrl).origin.length) : listed.baseUrl,
    contextWindow: Math.min(listed.contextWindow, MAX_CONTEXT_TOKENS),
    maxTokens: Math.min(listed.maxTokens || MAX_OUTPUT_TOKENS, MAX_OUTPUT_TOKENS),
  };
  return { model, providerName: provider.name, streams: provider };
}

import * as z from "zod";
import { MIN_CONTEXT_TOKENS } from "./limits.ts";

export const CATALOG_PROVIDERS = ["opencode", "opencode-go", "anthropic", "openai", "google", "openrouter"] as const;
export type CatalogProvider = (typeof CATALOG_PROVIDERS)[number];

const ModelId = z.string().min(1).max(200);

export const ModelChoice = z.discriminatedUnion("provider", [
  z.object({ provider: z.enum(CATALOG_PROVIDERS), id: ModelId }),
  z.object({
    provider: z.literal("custom"),
    id: ModelId,
    baseUrl: z
      .url({ protocol: /^https?$/ })
      .max(2000)
      .refine(
        (url) => !/^[^/]*\/\/[^/]*@|[?#]/.test(url),
        "A base URL is stored, so it cannot hold a password or a query",
      ),
    contextTokens: z.int().min(MIN_CONTEXT_TOKENS).optional(),
  }),
]);
export type ModelChoice = z.infer<typeof ModelChoice>;

export interface ModelInfo {
  id: string;
  name: string;
  vision: boolean;
  contextTokens: number;
  /** Dollars per million tokens. */
  price: { input: number; output: number };
}

export interface ProviderInfo {
  id: CatalogProvider;
  name: string;
  /** The server has a key of its own for this provider, so the person need not bring one. */
  hasFallbackKey: boolean;
  models: ModelInfo[];
}

/** `GET /v1/models`. The `custom` provider is not listed, and its key is optional. */
export interface ModelCatalog {
  default: ModelChoice;
  /** Set by `npm run demo`: the default model is a script, and this text says so. */
  notice?: string;
  providers: ProviderInfo[];
}

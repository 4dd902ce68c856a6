import * as z from "zod";
import { MIN_CONTEXT_TOKENS } from "./limits.ts";

export const CATALOG_PROVIDERS = ["opencode", "opencode-go", "anthropic", "openai", "google", "openrouter"] as const;
export type CatalogProvider = (typeof CATALOG_PROVIDERS)[number];

const ModelId = z.string().min(1).max(200);

export const ModelChoice = z
  .discriminatedUnion("provider", [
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
  ])
  .meta({ id: "ModelChoice" });
export type ModelChoice = z.infer<typeof ModelChoice>;

/** The header `X-Model-Key`. An empty one counts as none. */
export const ModelKey = z
  .string()
  .trim()
  .regex(/^[!-~]{0,2000}$/, "X-Model-Key: a key holds up to 2000 ASCII characters and no spaces")
  .transform((key) => key || undefined)
  .optional();

export const ModelInfo = z
  .object({
    id: z.string(),
    name: z.string(),
    vision: z.boolean(),
    contextTokens: z.number(),
    price: z.object({ input: z.number(), output: z.number() }).describe("Dollars per million tokens"),
  })
  .meta({ id: "ModelInfo" });
export type ModelInfo = z.infer<typeof ModelInfo>;

export const ProviderInfo = z
  .object({
    id: z.enum(CATALOG_PROVIDERS),
    name: z.string(),
    hasFallbackKey: z.boolean().describe("The server has a key for this provider, so the person need not bring one"),
    models: z.array(ModelInfo),
  })
  .meta({ id: "ProviderInfo" });
export type ProviderInfo = z.infer<typeof ProviderInfo>;

/** The `custom` provider is not listed, and its key is optional. */
export const ModelCatalog = z
  .object({
    default: ModelChoice,
    notice: z.string().optional().describe("Set by `npm run demo`, to say that the default model is a script"),
    providers: z.array(ProviderInfo),
  })
  .meta({ id: "ModelCatalog" });
export type ModelCatalog = z.infer<typeof ModelCatalog>;

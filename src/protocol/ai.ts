import * as z from "zod";
import { ModelChoice } from "./models.ts";

const Dollars = z.number().min(0).max(10_000);
const Price = z.object({ input: Dollars, output: Dollars }).describe("Dollars per million tokens");
type Price = z.infer<typeof Price>;

const Limits = z.object({
  dailyDollars: Dollars.describe("What the live app and Preview may spend together in a day, by UTC"),
  visitorCalls: z.int().min(0).max(100_000).describe("The calls that one visitor may cause in a day"),
});

export interface AiConnection extends z.infer<typeof Limits> {
  model: ModelChoice;
  /** Empty for a custom server that takes none. */
  key: string;
  /** The owner's, in place of the catalog's. */
  price?: Price;
}

export const AiConnectionBody = Limits.partial()
  .extend({
    model: ModelChoice.optional(),
    key: z
      .string()
      .trim()
      .regex(/^[!-~]{0,2000}$/, "A key holds up to 2000 ASCII characters and no spaces")
      .optional()
      .describe("Needed at first, and whenever the provider or the server changes"),
    price: Price.nullable().optional(),
  })
  .describe("What is left out stays as it is");
export type AiConnectionBody = z.infer<typeof AiConnectionBody>;

const Spend = z.object({ dollars: z.number().describe("With what calls under way may yet cost"), calls: z.int() });
export type AiSpend = z.infer<typeof Spend>;

const Share = Spend.extend({ capDollars: z.number() });

export const AiStatus = Limits.extend({
  isConnected: z.boolean(),
  model: ModelChoice.optional(),
  hasKey: z.boolean(),
  price: Price.extend({ source: z.enum(["catalog", "owner", "assumed"]) }).optional(),
  today: z.object({ live: Share, preview: Share }),
}).meta({ id: "AiStatus" });
export type AiStatus = z.infer<typeof AiStatus>;

export const AiTest = z
  .object({
    ok: z.boolean(),
    message: z.string(),
    failure: z.enum(["bad_key", "bad_model", "quota", "unavailable", "context", "rejected"]).optional(),
  })
  .meta({ id: "AiTest" });
export type AiTest = z.infer<typeof AiTest>;

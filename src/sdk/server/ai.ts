import { AI_REFUSAL } from "../../protocol/ai-calls.ts";
import type { generate } from "../ai/generate.ts";
import type { Ai } from "../capsule/ai.ts";
import type { Link } from "./transactions.ts";

/** Apart, so that only a guest that asks a model parses it. */
const MODULE = "lakebed/internal/ai";

export const aiOf = ({ sender, isOutside }: Link): Ai => ({
  async generate(options) {
    if (!isOutside?.()) throw new Error(AI_REFUSAL);
    const loaded: { generate: typeof generate } = await import(MODULE);
    return loaded.generate(options, sender("ai")) as never;
  },
});

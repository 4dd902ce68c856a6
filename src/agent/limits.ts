import type { Meter } from "./models/connection.ts";
import { promptTokens } from "./models/truncation.ts";
import type { RunRecord, RunStore } from "./records/runs.ts";

const dollars = (amount: number) => `$${amount.toFixed(amount < 0.1 ? 4 : 2)}`;

/** Names the limit that the run has reached, if any. */
function reachedLimit({ run, progress: { limits, countedFrom } }: RunRecord): string | undefined {
  if (run.usage.cost - countedFrom.cost >= limits.maxCost) return `spend cap of ${dollars(limits.maxCost)}`;
  if (run.usage.steps - countedFrom.steps >= limits.maxSteps) return `limit of ${limits.maxSteps} steps`;
  return undefined;
}

/** Says which limit the run has reached, if it has. */
export function accountOfLimit(record: RunRecord): string | undefined {
  const limit = reachedLimit(record);
  if (!limit) return undefined;
  const { steps, cost } = record.run.usage;
  return (
    `The run stopped at its ${limit}. It has taken ${steps} steps and cost ${dollars(cost)}. ` +
    "Its work so far is saved. Resume it to go on."
  );
}

export function meterOf(runs: RunStore, record: RunRecord): Meter {
  return {
    mayAsk: async () => !record.progress.form && !reachedLimit(record) && !(await runs.isSteered(record.run.chatId)),
    record({ stopReason, usage }, contextWindow) {
      const [inputTokens, outputTokens] = [promptTokens(usage) || 0, usage.output || 0];
      if (inputTokens > 0) record.run.context = { used: inputTokens + outputTokens, size: contextWindow };
      const steps = stopReason === "error" ? 0 : 1;
      return runs.spend(record, { steps, inputTokens, outputTokens, cost: Math.max(0, usage.cost.total || 0) });
    },
  };
}

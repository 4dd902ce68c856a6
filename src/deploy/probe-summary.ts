import { clip } from "../lib/words.ts";
import type { StepState } from "../protocol/api.ts";
import type { ProbePlan } from "./probe-plan.ts";

const MAX_CHARACTERS = 1000;

/** What the check of a live app did and did not show. `unanswered` holds the errors of its queries, by name. */
export function summarizeProbe(
  { calls, untried, faults, caveats }: ProbePlan,
  unanswered = new Map<string, string>(),
): { state: StepState; warnings: string[]; probed?: string } {
  const failures = [...unanswered].map(([name, error]) =>
    clip(`The query ${name} answers a guest on new data, but not in the live app: ${error}`, MAX_CHARACTERS),
  );
  const answered = calls.map(({ name }) => name).filter((name) => !unanswered.has(name));
  const sentences = [
    ...(answered.length > 0 ? [`Queries that answered a guest in the live app: ${answered.join(", ")}.`] : []),
    ...(untried.length > 0 ? [`Queries that were not tried as a guest there: ${untried.join(", ")}.`] : []),
  ];
  const isUnchecked = caveats.length > 0 || (answered.length === 0 && untried.length > 0);
  return {
    state: faults.length + failures.length > 0 ? "failed" : isUnchecked ? "unchecked" : "passed",
    warnings: [...faults, ...failures, ...caveats.map(({ warning }) => warning)],
    probed: sentences.length > 0 ? clip(sentences.join(" "), MAX_CHARACTERS) : undefined,
  };
}

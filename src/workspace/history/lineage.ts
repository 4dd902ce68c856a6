/** A version, as far as undoing needs it. */
export interface Step {
  id: string;
  label: string;
  runId: string | null;
  isAgents: 0 | 1;
  /** The version that it went back to. */
  restores: number | null;
}

/** The versions whose changes the first one still holds. Both lists are newest first. */
export function inEffect(steps: Step[]): Step[] {
  let newest = Number.POSITIVE_INFINITY;
  return steps.filter(({ id, restores }) => {
    if (Number(id) > newest) return false;
    newest = restores ?? Number(id);
    return true;
  });
}

/** The runs whose last changes a restore has taken back. */
export function undoneRuns(steps: Step[]): string[] {
  const held = new Set(inEffect(steps));
  const lastOfRun = new Map(steps.toReversed().map((step) => [step.runId, step]));
  return [...lastOfRun].flatMap(([runId, step]) => (runId === null || held.has(step) ? [] : runId));
}

/** What the agent has done since a version, and has not been taken back. */
export const agentsSince = (steps: Step[], id: string): Step[] =>
  inEffect(steps).filter((step) => step.isAgents && Number(step.id) > Number(id));

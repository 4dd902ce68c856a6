// The host's work for a guest burns no fuel and cannot be stopped, so it is estimated and charged before it starts.

import { subtleCostOf } from "./subtle.ts";
import { intlCostOf } from "./web.ts";

const MS_PER_CROSSING = 0.012;
const CHARACTERS_PER_MS = 400_000;

/** To carry a text of this length into a guest or out of it. */
export const crossingCostOf = (length: number): number => MS_PER_CROSSING + length / CHARACTERS_PER_MS;

/** Beyond the crossing. `length` is that of the argument as JSON. */
const COSTS: Record<string, (argument: unknown, length: number) => number> = {
  intl: intlCostOf,
  subtle: subtleCostOf,
  url: (_, length) => 0.01 + length / 50_000,
  parseQuery: (_, length) => length / 5000,
  formatQuery: (_, length) => length / 10_000,
  parseForm: (_, length) => 0.1 + length / 20_000,
  fetch: () => 0.2,
};

export const costOf = (name: string, argument: unknown, length: number): number =>
  Object.hasOwn(COSTS, name) ? (COSTS[name]?.(argument, length) ?? 0) : 0;

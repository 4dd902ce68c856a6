import { type AddressKind, type AppsSettings, appsDomainAt } from "./addresses.ts";
import type { DeployTarget } from "./api.ts";
import type { Dialect } from "./sdk.ts";

/** What an app may count on. The compiler, the checks, the prompt and /docs read this, and do not ask for the target. */
export interface Profile {
  /** A build remembers it, and that is how the runtime finds its `BUDGETS`. */
  dialect: Dialect;
  /** Set where the target is Lakebed, whose source rules then apply. `release` is the SDK that a deploy sends. */
  lakebed?: { release: string; isClaimed: boolean };
  /** How the live app is shown. */
  address: AddressKind;
  /** How this builder shows its own apps, and so Preview, whatever the target. */
  previewAddress: AddressKind;
}

export interface ProfileFacts {
  target: DeployTarget;
  dialect: Dialect;
  hasLakebedToken: boolean;
  settings: AppsSettings & { LAKEBED_PINS: { lakebed: string } };
  /** Where people reach the builder. */
  origin: string;
}

export function profileOf({ target, dialect, hasLakebedToken, settings, origin }: ProfileFacts): Profile {
  const previewAddress = appsDomainAt(settings, origin) ? "origin" : "frame";
  const lakebed = { release: settings.LAKEBED_PINS.lakebed, isClaimed: hasLakebedToken };
  return target === "lakebed"
    ? { dialect, lakebed, address: "origin", previewAddress }
    : { dialect, address: previewAddress, previewAddress };
}

/** The dialect with the most in it that the target runs. */
export const widestDialectOf = ({ lakebed }: Profile): Dialect => (lakebed ? "lakebed" : "capsule");

/** What one call of the server's code may do. */
export interface CallBudget {
  /** Waiting included. */
  timeoutMs: number;
  computeSeconds: number;
  /** Of that, between two waits. */
  stretchSeconds?: number;
  /** Requests and timers that it may wait for at once, where that is more than the sandbox's own limit. */
  maxPending?: number;
  /** Why `fetch` fails, where it does. */
  fetchRefusal?: string;
}

const CALL: CallBudget = { timeoutMs: 5000, computeSeconds: 2 };

export const FETCH_REFUSAL =
  "In a capsule/* app a query, a mutation and a transaction cannot fetch. Fetch in an action, a job or an endpoint with action: true, and write there with ctx.transaction. A mutation can start a job with ctx.jobs.add";

/** `other` is whatever reads one snapshot or runs in a transaction, and the loading of the server's modules. */
export const BUDGETS: Record<Dialect, Record<"action" | "job" | "other", CallBudget>> = {
  lakebed: { action: CALL, job: CALL, other: CALL },
  capsule: {
    action: { ...CALL, timeoutMs: 60_000 },
    job: { timeoutMs: 600_000, computeSeconds: 20, stretchSeconds: CALL.computeSeconds },
    // A query may ask for a row for each of thousands of others, with Promise.all.
    other: { ...CALL, maxPending: 10_000, fetchRefusal: FETCH_REFUSAL },
  },
};

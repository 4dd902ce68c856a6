import { APP_OWNER, type Identity } from "../protocol/app.ts";
import type { Capsule } from "../runtime/capsule.ts";
import { appFaultOf } from "../runtime/faults.ts";
import { GuestError } from "../sandbox/errors.ts";

export type DryRun = { name: string } & (
  | { status: "ok"; value: unknown }
  | { status: "skipped"; reason: string }
  | { status: "failed"; error: unknown }
);

/** Runs a query to see whether it works. It throws only what the app is not to blame for. */
export async function dryRunQuery(
  capsule: Capsule,
  name: string,
  who: Identity,
  args: unknown[] = [],
): Promise<DryRun> {
  try {
    const { value, refusal } = await capsule.dryRunQuery(name, who, args);
    return refusal === undefined ? { name, status: "ok", value } : { name, status: "skipped", reason: refusal };
  } catch (thrown) {
    const error = appFaultOf(thrown);
    const reason = error instanceof GuestError ? error.blockedFetch : undefined;
    return reason ? { name, status: "skipped", reason } : { name, status: "failed", error };
  }
}

/** Each further run that passes a limit would take its whole budget too. */
export const isOverrun = (run: DryRun): boolean =>
  run.status === "failed" && run.error instanceof GuestError && run.error.fault !== "threw";

/** Runs each query that takes no arguments, as the app's signed-in owner. */
export async function dryRunQueries(capsule: Capsule): Promise<DryRun[]> {
  const runs: DryRun[] = [];
  for (const [name, { parameters }] of Object.entries(capsule.manifest.queries)) {
    const run: DryRun =
      parameters > 0
        ? { name, status: "skipped", reason: "needs arguments" }
        : await dryRunQuery(capsule, name, APP_OWNER);
    runs.push(run);
    if (isOverrun(run)) break;
  }
  return runs;
}

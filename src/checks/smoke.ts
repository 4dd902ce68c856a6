import { APP_OWNER, type Identity } from "../protocol/app.ts";
import { messageOf } from "../protocol/errors.ts";
import type { Capsule } from "../runtime/capsule.ts";
import { GuestError } from "../sandbox/errors.ts";

export type SmokeRun = { name: string } & (
  | { status: "ok"; value: unknown }
  | { status: "skipped"; reason: string }
  | { status: "failed"; error: unknown }
);

const waitsForHost = (error: unknown) => /^fetch to \S+ is blocked/.test(messageOf(error));

export async function smokeQuery(
  capsule: Capsule,
  name: string,
  who: Identity,
  args: unknown[] = [],
): Promise<SmokeRun> {
  try {
    const { value, refusal } = await capsule.smokeQuery(name, who, args);
    return refusal === undefined ? { name, status: "ok", value } : { name, status: "skipped", reason: refusal };
  } catch (error) {
    return waitsForHost(error)
      ? { name, status: "skipped", reason: messageOf(error) }
      : { name, status: "failed", error };
  }
}

/** Each further run that passes a limit would take its whole budget too. */
export const isOverrun = (run: SmokeRun): boolean =>
  run.status === "failed" && run.error instanceof GuestError && run.error.fault !== "threw";

/** Runs each query that takes no arguments, as the app's signed-in owner. */
export async function smokeQueries(capsule: Capsule): Promise<SmokeRun[]> {
  const runs: SmokeRun[] = [];
  for (const [name, { parameters }] of Object.entries(capsule.manifest.queries)) {
    const run: SmokeRun =
      parameters > 0
        ? { name, status: "skipped", reason: "needs arguments" }
        : await smokeQuery(capsule, name, APP_OWNER);
    runs.push(run);
    if (isOverrun(run)) break;
  }
  return runs;
}

import { APP_OWNER } from "../protocol/app.ts";
import { messageOf } from "../protocol/errors.ts";
import { GuestError } from "../sandbox/errors.ts";
import type { Capsule } from "./capsule.ts";

export type SmokeRun = { name: string } & (
  | { status: "ok"; value: unknown }
  | { status: "skipped"; reason: string }
  | { status: "failed"; error: unknown }
);

const waitsForHost = (error: unknown) => /^fetch to \S+ is blocked/.test(messageOf(error));

/** Runs each query that takes no arguments, as the app's signed-in owner. */
export async function smokeQueries(capsule: Capsule): Promise<SmokeRun[]> {
  const runs: SmokeRun[] = [];
  for (const [name, { parameters }] of Object.entries(capsule.manifest.queries)) {
    if (parameters > 0) {
      runs.push({ name, status: "skipped", reason: "needs arguments" });
      continue;
    }
    try {
      const { value, refusal } = await capsule.smokeQuery(name, APP_OWNER);
      runs.push(refusal === undefined ? { name, status: "ok", value } : { name, status: "skipped", reason: refusal });
    } catch (error) {
      runs.push(
        waitsForHost(error) ? { name, status: "skipped", reason: messageOf(error) } : { name, status: "failed", error },
      );
      // Each further overrun would take its whole budget too.
      if (error instanceof GuestError && error.fault !== "threw") break;
    }
  }
  return runs;
}

import { APP_OWNER } from "../protocol/app.ts";
import { messageOf } from "../protocol/errors.ts";
import { GuestError } from "../sandbox/errors.ts";
import type { Capsule } from "./capsule.ts";

export type SmokeRun = { name: string } & (
  | { status: "ok"; value: unknown }
  | { status: "skipped"; reason: string }
  | { status: "failed"; error: unknown }
);

const ABOUT_ACCESS =
  /\b(?:sign(?:ed)?[ -]?in|log(?:ged)?[ -]?in|(?:un)?auth(?:oriz|oris|enticat)\w*|admins?|permission|forbidden|denied|members?|allowed hosts)\b/i;

/** The app turned the caller away on purpose, or waits for a person to allow a host. */
function isRefusal(error: unknown): boolean {
  if (!(error instanceof GuestError) || error.fault !== "threw") return false;
  return (error.guestName === "Error" || error.message.startsWith("fetch to ")) && ABOUT_ACCESS.test(error.message);
}

/** Runs each query that takes no arguments, as the app's signed-in owner. */
export async function smokeQueries(capsule: Capsule): Promise<SmokeRun[]> {
  const runs: SmokeRun[] = [];
  for (const [name, { parameters }] of Object.entries(capsule.manifest.queries)) {
    if (parameters > 0) {
      runs.push({ name, status: "skipped", reason: "needs arguments" });
      continue;
    }
    try {
      runs.push({ name, status: "ok", value: await capsule.query(name, [], APP_OWNER) });
    } catch (error) {
      runs.push(
        isRefusal(error) ? { name, status: "skipped", reason: messageOf(error) } : { name, status: "failed", error },
      );
      // Each further overrun would take its whole budget too.
      if (error instanceof GuestError && error.fault !== "threw") break;
    }
  }
  return runs;
}

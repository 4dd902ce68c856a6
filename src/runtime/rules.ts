// A rule is a handler that reads as a query does, and answers yes or no.
import type { Identity } from "../protocol/app.ts";
import { ApiError } from "../protocol/errors.ts";
import type { NewUpload, UploadInfo, UploadRule } from "../protocol/uploads.ts";
import { isGuestError } from "../sandbox/errors.ts";
import type { Capsule } from "./capsule.ts";
import type { Observation } from "./runner.ts";

/** Throws unless this channel exists and this user may ask to join it. */
export function admitToChannel(capsule: Capsule, name: string, who: Identity | null): void {
  capsule.checkSignIn(who);
  if (!Object.hasOwn(capsule.manifest.channels ?? {}, name))
    throw new ApiError("not_found", `There is no channel "${name}"`);
}

/** Rejects only when the rule may not be run at all. */
export async function observeChannel(
  capsule: Capsule,
  name: string,
  args: unknown[],
  who: Identity | null,
): Promise<Observation> {
  admitToChannel(capsule, name, who);
  return capsule.consult({ kind: "channel", name, input: args }, who);
}

const UPLOAD_REFUSALS: Record<UploadRule, string> = {
  canUpload: "This app does not let you upload this file",
  canRead: "This app does not let you read this file",
  canDelete: "This app does not let you delete this file",
};

/** Throws unless the live app would let this user download the file. */
export async function checkUploadRead(capsule: Capsule, file: UploadInfo, who: Identity | null): Promise<void> {
  if (file.isPublic) return;
  if (capsule.manifest.uploads?.canRead) return passUploadRule(capsule, "canRead", file, who);
  if (who?.kind !== "account" && file.ownerId !== who?.userId) throw new ApiError("forbidden", UPLOAD_REFUSALS.canRead);
}

/** Throws unless the rule says yes. A rule words its own refusal by throwing. */
export async function passUploadRule(
  capsule: Capsule,
  name: UploadRule,
  file: NewUpload,
  who: Identity | null,
): Promise<void> {
  capsule.checkSignIn(who);
  const verdict = await capsule.consult({ kind: "uploads", name, input: [file] }, who);
  if ("error" in verdict)
    throw isGuestError(verdict.error) ? new ApiError("forbidden", verdict.error.message) : verdict.error;
  if (verdict.value !== true) throw new ApiError("forbidden", UPLOAD_REFUSALS[name]);
}

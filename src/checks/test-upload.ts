import * as z from "zod";
import { randomId } from "../lib/digest.ts";
import type { Identity } from "../protocol/app.ts";
import { ApiError, isApiError } from "../protocol/errors.ts";
import { MAX_UPLOAD_BYTES } from "../protocol/limits.ts";
import type { NewUpload } from "../protocol/uploads.ts";
import type { Capsule } from "../runtime/capsule.ts";
import { checkUploadRead, passUploadRule } from "../runtime/rules.ts";

/** A file that a test describes, and does not send. */
export const TestFile = z.object({
  type: z.string().max(200).default("image/png"),
  size: z.int().min(0).max(MAX_UPLOAD_BYTES).default(1000),
  isPublic: z.boolean().default(false),
});

/** Asks the app's rule as its live host would, and gives the file a key. */
export async function admitTestFile(capsule: Capsule, file: NewUpload, who: Identity): Promise<string> {
  if (capsule.manifest.uploads?.canUpload) await passUploadRule(capsule, "canUpload", file, who);
  else if (who.kind === "guest")
    throw new ApiError(
      "unauthorized",
      "A guest cannot upload unless capsule({ uploads }) has a canUpload that allows it",
    );
  return `${file.isPublic ? "public" : "private"}/${randomId(16)}`;
}

/** Whether the live host would let this user download the file. */
export async function mayReadTestFile(capsule: Capsule, key: string, who: Identity): Promise<boolean> {
  const file = await capsule.code.findUpload?.(key);
  if (!file) throw new ApiError("not_found", "There is no such upload. Give a key that app.upload gave");
  return checkUploadRead(capsule, file, who).then(
    () => true,
    (error) =>
      isApiError(error) && ["forbidden", "unauthorized"].includes(error.code) ? false : Promise.reject(error),
  );
}

import type { NewUpload, UploadInfo } from "../../protocol/uploads.ts";
import type { QueryServerContext } from "../server/capsule.ts";

export type { NewUpload, UploadInfo };

/** Only a truthy result allows it. A rule that throws refuses with its message. */
export interface UploadRules<Context = QueryServerContext> {
  /** Without it, signed-in users can upload, and guests cannot. */
  canUpload?(ctx: Context, file: NewUpload): unknown;
  /** For private files. Without it, their owner and every signed-in user can. */
  canRead?(ctx: Context, file: UploadInfo): unknown;
  /** Without it, the file's owner can. The app's owner always can. */
  canDelete?(ctx: Context, file: UploadInfo): unknown;
}

import { MIB } from "./limits.ts";

/** A file that is about to be uploaded. `type` is what its sender says, and `size` is in bytes. */
export interface NewUpload {
  type: string;
  size: number;
  isPublic: boolean;
}

export interface UploadInfo extends NewUpload {
  key: string;
  /** The user who uploaded it. A guest's uploads pass to the account that they sign in to. */
  ownerId: string | null;
}

export const UPLOAD_RULES = ["canUpload", "canRead", "canDelete"] as const;
export type UploadRule = (typeof UPLOAD_RULES)[number];

/** What guests may keep in an app whose rule lets them upload. */
export const GUEST_UPLOADS = {
  each: { count: 100, bytes: 10 * MIB },
  all: { count: 5000, bytes: 80 * MIB },
};

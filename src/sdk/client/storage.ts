import type { UploadedObject } from "../../protocol/platform.ts";
import { platform } from "./platform.ts";

/**
 * Uploads and deletes need a signed-in user. A private object is open to every signed-in user of the app.
 * In a `capsule/*` app, the server's `uploads` rules replace both.
 * On built-in hosting, only its uploader and the app's owner can delete an object.
 */
export const storage = {
  upload: (blob: Blob, options: { public?: boolean } = {}): Promise<UploadedObject> =>
    platform().upload(blob, { public: options.public ?? false }),
  delete: (key: string): Promise<void> => platform().deleteUpload(key),
  url: (key: string): string => platform().uploadUrl(key),
};

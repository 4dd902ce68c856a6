// What `ctx` gains in a `capsule/*` app. `lint` loads this for those apps alone, whichever module gave the `ctx`.
import type { UploadInfo } from "../../protocol/uploads.ts";
import "./database.ts";
import type { Jobs } from "./handlers.ts";

declare module "../server/dialect.ts" {
  interface DialectContext {
    /** An absolute link that opens the app at this path. It never depends on the request, so it is safe to send. */
    appUrl(path?: string): string;
    /** `get` describes the file that `storage.upload` gave this key for, or gives `null`. */
    uploads: { get(key: string): Promise<UploadInfo | null> };
  }

  interface DialectWriteContext {
    jobs: Jobs;
  }
}

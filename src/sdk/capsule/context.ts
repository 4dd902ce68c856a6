// What `ctx` gains in a `capsule/*` app. `lint` loads this for those apps alone, whichever module gave the `ctx`.
import type { Jobs } from "./handlers.ts";

declare module "../server/dialect.ts" {
  interface DialectContext {
    /** An absolute link that opens the app at this path. It never depends on the request, so it is safe to send. */
    appUrl(path?: string): string;
  }

  interface DialectWriteContext {
    jobs: Jobs;
  }
}

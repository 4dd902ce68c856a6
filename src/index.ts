export { Account } from "./account/account.ts";
export { AppHost } from "./host/cloudflare/app-host.ts";
export { Slug } from "./host/cloudflare/slug.ts";
export { Package } from "./packages/package.ts";
export { router as default } from "./routes/router.ts";
export { Session } from "./session/session.ts";

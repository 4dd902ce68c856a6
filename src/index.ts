export { Account } from "./account/account.ts";
export { AppHost } from "./host/app-host.ts";
export { Slug } from "./host/slug.ts";
export { router as default } from "./routes/router.ts";
export { Session } from "./session/session.ts";

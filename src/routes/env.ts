import type { Account } from "../account/account.ts";
import type { AppHost } from "../host/app-host.ts";
import type { Slug } from "../host/slug.ts";
import type { Settings } from "../protocol/settings.ts";
import type { Session } from "../session/session.ts";

/** The bindings of wrangler.toml. Settings sit beside them as strings, and are read with `readSettings`. */
export interface Env {
  ACCOUNTS: DurableObjectNamespace<Account>;
  SESSIONS: DurableObjectNamespace<Session>;
  APP_HOSTS: DurableObjectNamespace<AppHost>;
  SLUGS: DurableObjectNamespace<Slug>;
  ASSETS: Fetcher;
}

/** The hono environment of routes that need no sign-in. */
export type Public = { Bindings: Env };

/** The hono environment of routes behind the sign-in. */
export interface SignedIn {
  Bindings: Env;
  Variables: { settings: Settings; accountId: string };
}

/** The hono environment of routes under /v1/projects/:id. */
export interface InProject extends SignedIn {
  Variables: SignedIn["Variables"] & { session: DurableObjectStub<Session> };
}

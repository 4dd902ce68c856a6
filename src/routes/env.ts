import type { Context } from "hono";
import type { Account } from "../account/account.ts";
import type { AppHost } from "../host/cloudflare/app-host.ts";
import type { Slug } from "../host/cloudflare/slug.ts";
import type { Caller, Role } from "../protocol/accounts.ts";
import type { AppHostApi } from "../protocol/app-host.ts";
import type { AppKind } from "../protocol/data.ts";
import { ApiError } from "../protocol/errors.ts";
import { appHostName } from "../protocol/objects.ts";
import type { Packages } from "../protocol/packages.ts";
import type { Settings } from "../protocol/settings.ts";
import type { Session } from "../session/session.ts";

/** The bindings of wrangler.toml. Settings sit beside them as strings, and are read with `readSettings`. */
export interface Env {
  ACCOUNTS: DurableObjectNamespace<Account>;
  SESSIONS: DurableObjectNamespace<Session>;
  APP_HOSTS: DurableObjectNamespace<AppHost & AppHostApi>;
  SLUGS: DurableObjectNamespace<Slug>;
  PACKAGES: Packages;
  ASSETS: Fetcher;
  APPS_DOMAIN?: string;
}

/** The hono environment of routes that need no sign-in. */
export type Public = { Bindings: Env };

/** The hono environment of routes behind the sign-in. */
export interface SignedIn {
  Bindings: Env;
  /** `settings` are as they hold for the caller. */
  Variables: { settings: Settings; caller: Caller };
}

/** The hono environment of routes under /v1/projects/:id. */
export interface InProject extends SignedIn {
  Variables: SignedIn["Variables"] & { session: DurableObjectStub<Session>; role: Role; stubs: Disposable[] };
}

export const accountOf = <E extends SignedIn>(c: Context<E>): DurableObjectStub<Account> =>
  c.env.ACCOUNTS.getByName(c.var.caller.id);

export const liveHostOf = (c: Context<InProject>) =>
  c.env.APP_HOSTS.getByName(appHostName(c.req.param("id") ?? "", "live"));

export function ownerOnly(c: Context<InProject>): void {
  if (c.var.role !== "owner") throw new ApiError("forbidden", "Only the project's owner can do that");
}

/** A stub of one part of the Session, to be let go when the request ends. */
export function held<Stub extends object>(c: Context<InProject>, stub: Stub): Stub {
  c.var.stubs.push(stub as Disposable);
  return stub;
}

/** The Preview or the live app that a route's parameters name. */
export const hostOf = (c: Context<InProject>, { id, app }: { id: string; app: AppKind }) =>
  c.env.APP_HOSTS.getByName(appHostName(id, app));

import type { AuthContext } from "./auth.ts";
import type { ReadDatabaseForSchema, WriteDatabaseForSchema } from "./database.ts";
import type { Define, Handlers, IsReadOnly, ReadOnlyContext } from "./define.ts";
import type { DialectAuthOptions, DialectContext, DialectWriteContext } from "./dialect.ts";
import type { Schema } from "./schema.ts";

export type LogContext = Record<"info" | "warn" | "error", (message: string, data?: unknown) => void>;

interface BaseContext extends DialectContext {
  auth: AuthContext;
  env: Record<string, string | undefined>;
  log: LogContext;
}

/** The `ctx` of a query, an action or a read-only endpoint. Give it `typeof schema` for typed rows in a helper. */
export type QueryServerContext<S extends Schema = Schema> = BaseContext & { db: ReadDatabaseForSchema<S> };
/** The `ctx` of a mutation or a writing endpoint. */
export type ServerContext<S extends Schema = Schema> = BaseContext &
  DialectWriteContext & { db: WriteDatabaseForSchema<S> };

const itself = <Handler>(handler: Handler) => handler;

/** Read-only and live. */
export const query: Define<QueryServerContext> = itself;
/** Reads and writes in one transaction. */
export const mutation: Define<ServerContext> = itself;
/** A one-shot call with a read-only database, for outbound requests. */
export const action: Define<QueryServerContext> = itself;

export interface EndpointRoute {
  method: string;
  path: string;
  /** True by default for GET and HEAD. */
  readOnly?: boolean;
}

export interface EndpointHeaders {
  get(name: string): string | null;
  has(name: string): boolean;
  entries(): Iterable<[string, string]>;
}

export interface EndpointRequest {
  method: string;
  path: string;
  url: string;
  query: URLSearchParams;
  headers: EndpointHeaders;
  text(): Promise<string>;
  json<Body = unknown>(): Promise<Body>;
  bytes(): Promise<Uint8Array<ArrayBuffer>>;
}

export interface EndpointDefinition<Result = unknown, ReadOnly extends boolean = boolean, Context = ServerContext> {
  kind: "endpoint";
  method: string;
  path: string;
  readOnly: ReadOnly;
  handler: (ctx: Context, req: EndpointRequest) => Result;
}

// TypeScript puts off a nested call until the schema is known only when one of its signatures returns a function.
export function endpoint<Unused extends never>(unused: Unused): () => void;
export function endpoint<const Route extends EndpointRoute, Context = ServerContext, Result = unknown>(
  route: Route,
  handler: (ctx: IsReadOnly<Route> extends true ? ReadOnlyContext<Context> : Context, req: EndpointRequest) => Result,
): EndpointDefinition<Result, IsReadOnly<Route>, Context>;
export function endpoint(route: EndpointRoute, handler?: unknown): unknown {
  const method = String(route.method).toUpperCase();
  const readOnly = route.readOnly ?? (method === "GET" || method === "HEAD");
  return { kind: "endpoint", method, path: route.path, readOnly, handler };
}

export interface AuthOptions<S extends Schema = Schema> extends DialectAuthOptions<ServerContext<S>> {
  requireSignIn?: boolean;
  /** Runs when a guest signs in, before their `userId()` fields move to the account, in the same transaction. */
  onGuestUpgrade?(ctx: ServerContext<S>, users: { guestUserId: string; userId: string }): unknown;
}

export interface Capsule<S extends Schema, Queries, Mutations, Actions, Endpoints> {
  name?: string;
  favicon?: string;
  auth?: AuthOptions<S>;
  schema: S;
  queries: Queries;
  mutations: Mutations;
  actions: Actions;
  endpoints: Endpoints;
}

type Nothing = Record<never, never>;

export function capsule<
  S extends Schema = Nothing,
  Queries = Nothing,
  Mutations = Nothing,
  Actions = Nothing,
  Endpoints = Nothing,
>(definition: {
  name?: string;
  favicon?: string;
  auth?: AuthOptions<NoInfer<S>>;
  schema?: S;
  queries?: Queries & Handlers<QueryServerContext<NoInfer<S>>>;
  mutations?: Mutations & Handlers<ServerContext<NoInfer<S>>>;
  actions?: Actions & Handlers<QueryServerContext<NoInfer<S>>>;
  endpoints?: Endpoints & Record<string, EndpointDefinition<unknown, boolean, ServerContext<NoInfer<S>>>>;
}): Capsule<S, Queries, Mutations, Actions, Endpoints> {
  const filled = { schema: {}, queries: {}, mutations: {}, actions: {}, endpoints: {}, ...definition };
  return filled as Capsule<S, Queries, Mutations, Actions, Endpoints>;
}

type Group<App, Kind extends string> = App extends Record<Kind, infer Named> ? Named : never;
type ArgsOf<Named, Name> = Named[Name & keyof Named] extends (ctx: never, ...args: infer Args) => unknown
  ? Args
  : never;
type ResultOf<Named, Name> = Named[Name & keyof Named] extends (...args: never[]) => infer Result
  ? Awaited<Result>
  : never;

export type QueryName<App> = keyof Group<App, "queries"> & string;
export type QueryArgs<App, Name> = ArgsOf<Group<App, "queries">, Name>;
export type QueryResult<App, Name> = ResultOf<Group<App, "queries">, Name>;
export type MutationName<App> = keyof Group<App, "mutations"> & string;
export type MutationArgs<App, Name> = ArgsOf<Group<App, "mutations">, Name>;
export type MutationResult<App, Name> = ResultOf<Group<App, "mutations">, Name>;
export type ActionName<App> = keyof Group<App, "actions"> & string;
export type ActionArgs<App, Name> = ArgsOf<Group<App, "actions">, Name>;
export type ActionResult<App, Name> = ResultOf<Group<App, "actions">, Name>;

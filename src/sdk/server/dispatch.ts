// What the runtime calls in a guest that holds a capsule's server.

import type { FieldKind } from "../../protocol/field-types.ts";
import type { ContextData, EndpointInput, EndpointOutput } from "../../protocol/handler-calls.ts";
import type { Dialect } from "../../protocol/sdk.ts";
import type * as server from "../capsule/server.ts";
import { host } from "../guest/host.ts";
import { rootedUrlClass } from "../web/rooted-url.ts";
import type { EndpointRequest } from "./capsule.ts";
import { createContext } from "./context.ts";
import { describeField } from "./describe-field.ts";
import { describeMigration } from "./describe-migration.ts";
import { explainingMisses } from "./misses.ts";
import { catchRefusal } from "./refusal.ts";
import { type EndpointResponse, empty, json, text } from "./responses.ts";
import type { Field } from "./schema.ts";

type Handler = (ctx: unknown, ...args: unknown[]) => unknown;
type Named<T> = Record<string, T> | undefined;

/** What `job()` and its like make. */
interface Declared {
  handler?: Handler;
}

/** The default export, of which nothing is certain until the host has parsed its description. */
interface App {
  name?: unknown;
  favicon?: unknown;
  auth?: {
    requireSignIn?: unknown;
    email?: unknown;
    roles?: unknown;
    onGuestUpgrade?: Handler;
    onAccountDelete?: Handler;
  };
  schema: Named<{ kind?: unknown; fields: Named<Field | undefined>; indexes?: unknown } | undefined>;
  queries: Named<Handler>;
  mutations: Named<Handler>;
  actions: Named<Handler>;
  endpoints: Named<{ method?: unknown; path?: unknown; readOnly?: unknown; handler?: Handler } | undefined>;
  jobs: Named<Declared | undefined>;
  crons: Named<Declared | undefined>;
  migrations: Named<Partial<server.Migration> | undefined>;
  channels: Named<Handler>;
  uploads: Named<Handler>;
  payments: Named<Handler>;
}

/** A guest only ever holds one server. */
let loaded: App | undefined;

/** Where the current call takes the app to be. Every call sets it, once the modules have loaded without one. */
let currentRoot: string | undefined;

globalThis.URL = rootedUrlClass(URL, () => currentRoot);

async function load(entry: string): Promise<App> {
  const app: unknown = (await import(entry)).default;
  if (typeof app !== "object" || app === null) throw new Error("The server must `export default capsule({ ... })`");
  loaded = app as App;
  return loaded;
}

const mapValues = <From, To>(named: Named<From>, map: (value: From) => To) =>
  Object.fromEntries(Object.entries(named ?? {}).map(([name, value]) => [name, map(value)]));

/** This compiles only while each kind of field has a function of its name. */
type _Declarable = (typeof server)[FieldKind];

/** Besides `ctx`. A function's `length` leaves out a rest parameter. */
const parametersOf = (handler: Handler) =>
  Math.max(0, handler.length - 1) + Number(/^[^(=]*\([^(){]*\.\.\./.test(String(handler)));

export async function describe(entry: string) {
  const app = await load(entry);
  const handlers = (named: Named<Handler>) =>
    mapValues(named, (handler) => (typeof handler === "function" ? { parameters: parametersOf(handler) } : null));
  const declared = (named: Named<Declared | undefined>) =>
    mapValues(named, (each) => (typeof each?.handler === "function" ? each : null));
  return {
    name: app.name,
    favicon: app.favicon,
    requireSignIn: Boolean(app.auth?.requireSignIn),
    auth: app.auth && {
      email: app.auth.email,
      roles: app.auth.roles,
      onAccountDelete: app.auth.onAccountDelete && typeof app.auth.onAccountDelete === "function",
    },
    schema: mapValues(app.schema, (table) => ({ ...table, fields: mapValues(table?.fields, describeField) })),
    queries: handlers(app.queries),
    mutations: handlers(app.mutations),
    actions: handlers(app.actions),
    endpoints: declared(app.endpoints),
    jobs: app.jobs && declared(app.jobs),
    crons: app.crons && declared(app.crons),
    migrations: app.migrations && mapValues(app.migrations, describeMigration),
    channels: app.channels && handlers(app.channels),
    uploads: app.uploads && handlers(app.uploads),
    payments: app.payments && handlers(app.payments),
  };
}

export const preload = async (entry: string) => void (await load(entry));

export const queryCode = async (entry: string) => mapValues((await load(entry)).queries, String);

interface Invocation<Input> {
  entry: string;
  context: ContextData;
  name: string;
  input: Input;
  root?: string;
  dialect: Dialect;
}

const caller = (group: "queries" | "mutations" | "actions", finish = (result: unknown) => result) =>
  function call(invocation: Invocation<unknown[]>): unknown {
    const { entry, context, name, input, root } = invocation;
    if (!loaded) return load(entry).then(() => call(invocation));
    currentRoot = root;
    return explainingMisses(() => finish(loaded?.[group]?.[name]?.(createContext(context), ...input)));
  };

const NOT_JSON = "A result crosses as JSON, so return a plain value. Only an endpoint returns a Response";

const refusingResponse = (call: ReturnType<typeof caller>) =>
  async function checked(invocation: Invocation<unknown[]>): Promise<unknown> {
    const result = await call(invocation);
    if (invocation.dialect === "capsule" && result instanceof Response) throw new Error(NOT_JSON);
    return result;
  };

export const query = caller("queries", host.forward);
export const mutation = refusingResponse(caller("mutations"));
export const action = refusingResponse(caller("actions"));

/** Gives `call` the loaded app, and the arguments for its handler. */
async function inApp(
  { entry, context, name, input, root }: Invocation<unknown[]>,
  call: (app: App, name: string, ...args: Parameters<Handler>) => unknown,
): Promise<unknown> {
  const app = loaded ?? (await load(entry));
  currentRoot = root;
  return explainingMisses(() => call(app, name, createContext(context), ...input));
}

/** Nobody hears its result, which need not be JSON. */
const jobCaller = (group: "jobs" | "crons") => async (invocation: Invocation<unknown[]>) =>
  void (await inApp(invocation, (app, name, ...args) => app[group]?.[name]?.handler?.(...args)));

export const job = jobCaller("jobs");
export const cron = jobCaller("crons");

export const payments = async (invocation: Invocation<unknown[]>) =>
  void (await inApp(invocation, (app, name, ...args) => {
    // A deploy may have dropped it just now, and the call must then stay owed.
    if (!app.payments?.[name]) throw new Error(`The app no longer has ${name}`);
    return app.payments[name](...args);
  }));

/** Only its yes or no leaves the guest. */
const ruleCaller = (group: "channels" | "uploads") => async (invocation: Invocation<unknown[]>) =>
  Boolean(await inApp(invocation, (app, name, ...args) => app[group]?.[name]?.(...args)));

export const channel = ruleCaller("channels");
export const uploads = ruleCaller("uploads");

export async function dryRunQuery({ entry, context, name, input, root }: Invocation<unknown[]>) {
  const handler = (await load(entry)).queries?.[name];
  currentRoot = root;
  return catchRefusal(createContext(context), (ctx) => explainingMisses(() => handler?.(ctx, ...input)));
}

export async function upgrade({ entry, context, input, root }: Invocation<object>): Promise<void> {
  const app = await load(entry);
  currentRoot = root;
  await explainingMisses(() => app.auth?.onGuestUpgrade?.(createContext(context), input));
}

export const accountDelete = async (invocation: Invocation<unknown[]>) =>
  void (await inApp(invocation, (app, _, ...args) => app.auth?.onAccountDelete?.(...args)));

function responseOf(result: unknown): EndpointResponse {
  if (result === undefined || result === null) return empty();
  if (typeof result === "string") return text(result);
  return typeof result === "object" && "kind" in result && result.kind === "response"
    ? (result as EndpointResponse)
    : json(result);
}

async function outputOf(response: Response): Promise<EndpointOutput> {
  const cookies = response.headers.getSetCookie().map((cookie): [string, string] => ["set-cookie", cookie]);
  const others = [...response.headers].filter(([name]) => name !== "set-cookie");
  return { status: response.status, headers: [...others, ...cookies], body: host.toBase64(await response.bytes()) };
}

export async function endpoint(invocation: Invocation<EndpointInput>): Promise<EndpointOutput> {
  const { entry, context, name, input, root } = invocation;
  const app = loaded ?? (await load(entry));
  currentRoot = input.root ?? root;
  const bytes = async () => host.fromBase64(input.body);
  const read = async () => new TextDecoder().decode(await bytes());
  const request: EndpointRequest = {
    method: input.method,
    path: input.path,
    url: input.url,
    query: new URL(input.url).searchParams,
    headers: new Headers(input.headers),
    bytes,
    text: read,
    json: async () => JSON.parse(await read()),
  };
  const result = await explainingMisses(() => app.endpoints?.[name]?.handler?.(createContext(context), request));
  // As on Lakebed, where it would be sent as JSON or fail. Saying so here keeps an app able to move.
  if (result instanceof Response && invocation.dialect === "lakebed")
    throw new Error("An endpoint returns json(), text(), empty() or redirect(), not a Response");
  if (result instanceof Response) return outputOf(result);
  const { status, headers, body } = responseOf(result);
  return {
    status: Number(status) || 200,
    headers: Object.entries(headers ?? {}).map(([header, value]) => [header, String(value)]),
    body: host.toBase64(new TextEncoder().encode(body ?? "")),
  };
}

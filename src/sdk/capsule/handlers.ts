// The handlers that may do outside work.

import {
  type EndpointDefinition,
  type EndpointRequest,
  type EndpointRoute,
  endpoint as plainEndpoint,
  type QueryServerContext,
  type Schema,
  type ServerContext,
} from "lakebed/server";
import type { Email } from "../../protocol/email.ts";
import type { Define, IsReadOnly, ReadOnlyContext } from "../server/define.ts";
import type { Ai } from "./ai.ts";
import type { Payments } from "./payments.ts";

export interface Jobs {
  /**
   * Queues a call of one of the capsule's `jobs`, and gives its id. It runs once the transaction has committed, and not
   * before `at`, in epoch milliseconds.
   */
  add(name: string, args?: unknown[], options?: { at?: number }): Promise<string>;
  /** Gives whether that job was still waiting. One that is running goes on, and is not tried again. */
  cancel(id: string): Promise<boolean>;
}

interface Outside<Tx, Options = never> {
  /**
   * Reads and writes as a mutation does, and a throw undoes it. Nothing else in the handler runs meanwhile, and `fetch`
   * and the outer `ctx.db` throw.
   */
  transaction<Result>(work: (tx: Tx) => Result, options?: Options): Promise<Awaited<Result>>;
  /** Each call is a transaction of its own. */
  jobs: Jobs;
  payments: Payments;
  /** As is each of these. */
  email: Email;
  ai: Ai;
}

/** The `ctx` of an action, or of an endpoint with `action: true`. */
export type ActionContext<S extends Schema = Schema> = QueryServerContext<S> & Outside<ServerContext<S>>;

export interface JobRun {
  /** The same on every try, so send it as an idempotency key. It is the id that `jobs.add` gave. */
  key: string;
  /** From 1. */
  attempt: number;
  /** When it was first due, in epoch milliseconds. */
  at: number;
}

export interface JobTransactionOptions {
  /** A name. If an earlier try of this job has committed it, the work is skipped and its result is given again. */
  once?: string;
}

/** The `ctx` of a job or a cron. It has no session: `ctx.auth.userId` is `null`. */
export type JobContext<S extends Schema = Schema> = QueryServerContext<S> &
  Outside<ServerContext<S>, JobTransactionOptions> & { job: JobRun };

/** A call from the client that may `fetch`, and writes in `ctx.transaction`. */
export const action: Define<ActionContext> = <Handler>(handler: Handler) => handler;

type ContextAt<Route, Context> = Route extends { action: true }
  ? ReadOnlyContext<Context> & Outside<Context>
  : IsReadOnly<Route> extends true
    ? ReadOnlyContext<Context>
    : Context;

// TypeScript puts off a nested call until the schema is known only when one of its signatures returns a function.
/** @internal */
export function endpoint<Unused extends never>(unused: Unused): () => void;
/** Answers HTTP, with `json()` and its like or with a `Response`. With `action: true`, its `ctx` is an action's. */
export function endpoint<
  const Route extends EndpointRoute & { action?: boolean },
  Context = ServerContext,
  Result = unknown,
>(
  route: Route,
  handler: (ctx: ContextAt<Route, Context>, req: EndpointRequest) => Result,
): EndpointDefinition<Result, Route extends { action: true } ? false : IsReadOnly<Route>, Context>;
export function endpoint(route: EndpointRoute & { action?: boolean }, handler?: unknown): unknown {
  const plain = plainEndpoint(route, handler as () => unknown);
  return route.action ? { ...plain, readOnly: false, action: true } : plain;
}

export interface JobOptions {
  /** How often it is tried before it waits as failed. 6 unless given, and 20 at most. */
  tries?: number;
}

export interface JobDefinition<Context = JobContext> extends JobOptions {
  kind: "job";
  handler: (ctx: Context, ...args: never[]) => unknown;
}

/** @internal */
export function job<Unused extends never>(unused: Unused): () => void;
/** Work that `ctx.jobs.add` queues. No visitor can call it. It runs at least once, and again after a throw. */
export function job<Context = JobContext, Args extends unknown[] = []>(
  handler: (ctx: Context, ...args: Args) => unknown,
  options?: JobOptions,
): JobDefinition<Context>;
export function job(handler: unknown, options?: JobOptions): unknown {
  return { kind: "job", handler, tries: options?.tries };
}

export interface CronOptions extends JobOptions {
  /** An IANA name, such as "Europe/Lisbon". UTC unless given. */
  timeZone?: string;
}

export interface CronDefinition<Context = JobContext> extends CronOptions {
  kind: "cron";
  schedule: string;
  handler: (ctx: Context) => unknown;
}

/** @internal */
export function cron<Unused extends never>(unused: Unused): () => void;
/** A job on a schedule of five fields: minute, hour, day of the month, month and day of the week. */
export function cron<Context = JobContext>(
  schedule: string,
  options: CronOptions,
  handler: (ctx: Context) => unknown,
): CronDefinition<Context>;
export function cron<Context = JobContext>(
  schedule: string,
  handler: (ctx: Context) => unknown,
): CronDefinition<Context>;
export function cron(schedule: string, options?: CronOptions | ((ctx: never) => unknown), handler?: unknown): unknown {
  if (typeof options === "function") return { kind: "cron", schedule, handler: options };
  return { kind: "cron", schedule, handler, timeZone: options?.timeZone, tries: options?.tries };
}

// Types that both dialects declare their handlers with, and that neither exports.
import type { InsertOf } from "./database.ts";
import type { DialectWriteContext } from "./dialect.ts";
import type { Fields } from "./schema.ts";

export interface HandlerOptions {
  tool?: { description: string; args?: Fields };
}

/** `Args`, in a place from which they are not inferred. `NoInfer` cannot be spread. */
type Stated<Args extends unknown[]> = [Args][Args extends unknown ? 0 : never];

export interface Define<Default> {
  /** A tool's `args` give the type of the handler's one argument, unless the handler states it. */
  <Given extends Fields, Context = Default, Args extends unknown[] = [args: InsertOf<Given>], Result = unknown>(
    handler: (ctx: Context, ...args: Args) => Result,
    options: { tool: { description: string; args: Given } },
  ): (ctx: Context, ...args: Stated<Args>) => Result;
  <Context = Default, Args extends unknown[] = [], Result = unknown>(
    handler: (ctx: Context, ...args: Args) => Result,
    options?: HandlerOptions,
  ): (ctx: Context, ...args: Args) => Result;
}

export type IsReadOnly<Route> = Route extends { readOnly: infer Given extends boolean }
  ? Given
  : Route extends { method: infer Method extends string }
    ? Uppercase<Method> extends "GET" | "HEAD"
      ? true
      : false
    : boolean;

export type ReadOnlyContext<Context> = Context extends { db: infer Db }
  ? Omit<Context, "db" | keyof DialectWriteContext> & {
      db: { readonly [Name in keyof Db]: Omit<Db[Name], "insert" | "insertMany" | "update" | "delete"> };
    }
  : Context;

export type Handlers<Context> = Record<string, (ctx: Context, ...args: never[]) => unknown>;

import { useCallback, useLayoutEffect, useRef, useState } from "preact/hooks";
import type {
  ActionArgs,
  ActionName,
  ActionResult,
  MutationArgs,
  MutationName,
  MutationResult,
  QueryArgs,
  QueryName,
  QueryResult,
} from "../server/capsule.ts";
import type { PaginationOptions, PaginationResult } from "../server/database.ts";
import { peekQuery, queryKey, run, watchQuery } from "./connection.ts";
import { storage } from "./storage.ts";
import { useRerender } from "./watch.ts";

/** Keeps exactly these queries live while the component is mounted. */
function useLive(keys: string[]): void {
  const rerender = useRerender();
  const versions = () => keys.map((key) => peekQuery(key)?.version ?? 0).join();
  const rendered = versions();
  useLayoutEffect(() => {
    const stops = keys.map((key) => watchQuery(key, rerender));
    if (versions() !== rendered) rerender();
    return () => {
      for (const stop of stops) stop();
    };
  }, [keys.join()]);
}

function resultOf<Result>(key: string): Result | undefined {
  const query = peekQuery(key);
  if (query?.error) throw query.error;
  return query?.data as Result | undefined;
}

/** `Given` is a query's one argument, or the list of them. */
type Arguments<Given> = [Given] extends [unknown[]] ? Given | [Given] : undefined extends Given ? [Given?] : [Given];

/** A live value, `undefined` until the first result. A server error is thrown during render. */
export function useQuery<Result = unknown, Args = unknown[]>(
  name: string,
  ...args: NoInfer<Arguments<Args>>
): Result | undefined {
  const key = queryKey(name, args);
  useLive([key]);
  return resultOf(key);
}

const caller =
  (op: "mutation.run" | "action.run") =>
  <Args extends unknown[] = unknown[], Result = unknown>(name: string): ((...args: Args) => Promise<Result>) =>
    useCallback((...args: Args) => run(op, name, args) as Promise<Result>, [name]);

export const useMutation = caller("mutation.run");
export const useAction = caller("action.run");

export interface PaginatedQuery<Item> extends PaginationResult<Item> {
  loadMore(): void;
  /** Back to the first page alone. */
  reset(): void;
}

/** `page` holds everything loaded so far. Each page starts where the one before it now ends, so all stay live. */
export function usePaginatedQuery<Item = unknown, Args extends object = object>(
  name: string,
  args: Args,
  options: { initialNumItems: number },
): PaginatedQuery<Item> {
  const numItems = options.initialNumItems;
  const identity = queryKey(name, [args, numItems]);
  const [wanted, setWanted] = useState({ identity, pages: 1 });
  const pages = wanted.identity === identity ? wanted.pages : 1;
  const keyAt = (cursor: string | null) => queryKey(name, [{ ...args, pagination: { cursor, numItems } }]);

  const keys = [keyAt(null)];
  const results: PaginationResult<Item>[] = [];
  for (const key of keys) {
    const result = resultOf<PaginationResult<Item>>(key);
    if (result) results.push(result);
    if (result?.continueCursor && keys.length < pages) keys.push(keyAt(result.continueCursor));
  }
  useLive(keys);

  // While later pages follow a moved boundary, the last whole list stays, so that it does not shrink and jump.
  const shown = useRef({ identity, results });
  const catchingUp =
    shown.current.identity === identity &&
    results.length > 0 &&
    results.length < Math.min(keys.length, shown.current.results.length);
  if (!catchingUp) shown.current = { identity, results };
  const last = shown.current.results.at(-1);
  return {
    page: shown.current.results.flatMap(({ page }) => page),
    isDone: last?.isDone ?? false,
    continueCursor: last?.continueCursor ?? null,
    loadMore: () => last?.continueCursor && setWanted({ identity, pages: shown.current.results.length + 1 }),
    reset: () => setWanted({ identity, pages: 1 }),
  };
}

type PaginatedName<App> = {
  [Name in QueryName<App>]: QueryResult<App, Name> extends PaginationResult<unknown> ? Name : never;
}[QueryName<App>];
type PageArgs<App, Name> =
  QueryArgs<App, Name> extends [infer Args] ? Omit<Args, "pagination"> : { pagination?: PaginationOptions };
type PageItem<App, Name> = QueryResult<App, Name> extends PaginationResult<infer Item> ? Item : never;

export interface Client<App> {
  useQuery<Name extends QueryName<App>>(name: Name, ...args: QueryArgs<App, Name>): QueryResult<App, Name> | undefined;
  useMutation<Name extends MutationName<App>>(
    name: Name,
  ): (...args: MutationArgs<App, Name>) => Promise<MutationResult<App, Name>>;
  useAction<Name extends ActionName<App>>(
    name: Name,
  ): (...args: ActionArgs<App, Name>) => Promise<ActionResult<App, Name>>;
  usePaginatedQuery<Name extends PaginatedName<App>>(
    name: Name,
    args: PageArgs<App, Name>,
    options: { initialNumItems: number },
  ): PaginatedQuery<PageItem<App, Name>>;
  storage: typeof storage;
}

/** The hooks, typed from the server: `createClient<typeof app>()`. */
export const createClient = <App>(): Client<App> =>
  ({ useQuery, useMutation, useAction, usePaginatedQuery, storage }) as Client<App>;

import type { ActionArgs, ActionName, ActionResult, MutationArgs, MutationName, MutationResult, QueryArgs, QueryName, QueryResult } from "../server/capsule.ts";
import type { PaginationOptions, PaginationResult } from "../server/database.ts";
import { storage } from "./storage.ts";
/** A live value, `undefined` until the first result. A server error is thrown during render. */
export declare function useQuery<Result = unknown>(name: string, ...args: unknown[]): Result | undefined;
export declare const useMutation: <Args extends unknown[] = unknown[], Result = unknown>(name: string) => ((...args: Args) => Promise<Result>);
export declare const useAction: <Args extends unknown[] = unknown[], Result = unknown>(name: string) => ((...args: Args) => Promise<Result>);
export interface PaginatedQuery<Item> extends PaginationResult<Item> {
    loadMore(): void;
    /** Back to the first page alone. */
    reset(): void;
}
/** `page` holds everything loaded so far. Each page starts where the one before it now ends, so all stay live. */
export declare function usePaginatedQuery<Item = unknown>(name: string, args: object, options: {
    initialNumItems: number;
}): PaginatedQuery<Item>;
type PaginatedName<App> = {
    [Name in QueryName<App>]: QueryResult<App, Name> extends PaginationResult<unknown> ? Name : never;
}[QueryName<App>];
type PageArgs<App, Name> = QueryArgs<App, Name> extends [infer Args] ? Omit<Args, "pagination"> : {
    pagination?: PaginationOptions;
};
type PageItem<App, Name> = QueryResult<App, Name> extends PaginationResult<infer Item> ? Item : never;
export interface Client<App> {
    useQuery<Name extends QueryName<App>>(name: Name, ...args: QueryArgs<App, Name>): QueryResult<App, Name> | undefined;
    useMutation<Name extends MutationName<App>>(name: Name): (...args: MutationArgs<App, Name>) => Promise<MutationResult<App, Name>>;
    useAction<Name extends ActionName<App>>(name: Name): (...args: ActionArgs<App, Name>) => Promise<ActionResult<App, Name>>;
    usePaginatedQuery<Name extends PaginatedName<App>>(name: Name, args: PageArgs<App, Name>, options: {
        initialNumItems: number;
    }): PaginatedQuery<PageItem<App, Name>>;
    storage: typeof storage;
}
/** The hooks, typed from the server: `createClient<typeof app>()`. */
export declare const createClient: <App>() => Client<App>;
export {};

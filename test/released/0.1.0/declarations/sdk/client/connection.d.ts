import { Watchable } from "./watch.ts";
interface Call {
    frame: {
        op: "mutation.run" | "action.run";
        id: number;
        name: string;
        args: unknown[];
        key: string;
    };
    sentAt?: number;
    resolve(result: unknown): void;
    reject(error: Error): void;
}
export declare class Query extends Watchable {
    readonly key: string;
    data: unknown;
    error: Error | undefined;
    requestId: number | undefined;
    subscriptionId: string | undefined;
    constructor(key: string);
}
declare function connect(): void;
export declare const queryKey: (name: string, args: unknown[]) => string;
export declare const peekQuery: (key: string) => Query | undefined;
/** Keeps a query live until the returned function is called. */
export declare function watchQuery(key: string, listener: () => void): () => void;
export declare function retryFailedQueries(): void;
export declare function run(op: Call["frame"]["op"], name: string, args: unknown[]): Promise<unknown>;
/** Connects at once, so that an app with no query still hears of a new build. */
export declare const start: typeof connect;
export {};

/** For the runtime: loads a test file, and lists its tests. */
export declare function __collect({ entry, context, }: {
    entry: string;
    context: unknown;
}): Promise<{
    name: string;
    skipped: boolean;
}[]>;
/** For the runtime: runs one test with its hooks. `next` is the test that will run after it. */
export declare function __run({ index, next }: {
    index: number;
    next?: number;
}): Promise<void>;

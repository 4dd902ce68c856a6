export interface Mock<Args extends unknown[] = unknown[], Result = unknown> {
    (...args: Args): Result;
    mock: {
        calls: Args[];
    };
    mockImplementation(implementation: (...args: Args) => Result): this;
    mockReturnValue(value: Result): this;
    mockResolvedValue(value: Awaited<Result>): this;
    mockClear(): this;
}
declare function fn<Args extends unknown[] = unknown[], Result = unknown>(initial?: (...args: Args) => Result): Mock<Args, Result>;
export declare const vi: {
    fn: typeof fn;
};
export {};

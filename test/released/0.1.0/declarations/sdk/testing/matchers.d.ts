export type Class = abstract new (...args: never[]) => unknown;
export declare const matchesText: (actual: string, expected: string | RegExp) => boolean;
declare function toHaveProperty(actual: unknown, path: string | (string | number)[], ...value: [unknown?]): boolean;
/** What a function threw, or a promise rejected with. */
export declare class Thrown {
    readonly error: unknown;
    constructor(error: unknown);
}
declare function toThrow(actual: unknown, expected?: string | RegExp | Class | Error): boolean;
/** Each says whether the value passes. A failure's wording comes from the matcher's name. */
export declare const MATCHERS: {
    toBe: (actual: unknown, expected: unknown) => boolean;
    toEqual: (actual: unknown, expected: unknown) => boolean;
    toStrictEqual: (actual: unknown, expected: unknown) => boolean;
    toMatchObject: (actual: unknown, expected: object) => boolean;
    toBeTruthy: (actual: unknown) => boolean;
    toBeFalsy: (actual: unknown) => boolean;
    toBeNull: (actual: unknown) => actual is null;
    toBeUndefined: (actual: unknown) => actual is undefined;
    toBeDefined: (actual: unknown) => actual is {} | null;
    toBeNaN: (actual: unknown) => boolean;
    toBeTypeOf: (actual: unknown, type: string) => boolean;
    toBeInstanceOf: (actual: unknown, expected: Class) => boolean;
    toBeOneOf: (actual: unknown, choices: unknown[]) => boolean;
    toBeGreaterThan: (actual: unknown, bound: number | bigint) => boolean;
    toBeGreaterThanOrEqual: (actual: unknown, bound: number | bigint) => boolean;
    toBeLessThan: (actual: unknown, bound: number | bigint) => boolean;
    toBeLessThanOrEqual: (actual: unknown, bound: number | bigint) => boolean;
    toBeCloseTo: (actual: unknown, expected: number, digits?: number) => boolean;
    toHaveLength: (actual: unknown, length: number) => boolean;
    toContain: (actual: unknown, item: unknown) => boolean;
    toContainEqual: (actual: unknown, item: unknown) => boolean;
    toMatch: (actual: unknown, expected: string | RegExp) => boolean;
    toSatisfy: (actual: unknown, test: (value: never) => unknown) => boolean;
    toHaveProperty: typeof toHaveProperty;
    toThrow: typeof toThrow;
    toThrowError: typeof toThrow;
    toHaveBeenCalled: (actual: unknown) => boolean;
    toHaveBeenCalledOnce: (actual: unknown) => boolean;
    toHaveBeenCalledTimes: (actual: unknown, times: number) => boolean;
    toHaveBeenCalledWith: (actual: unknown, ...args: unknown[]) => boolean;
    toHaveBeenLastCalledWith: (actual: unknown, ...args: unknown[]) => boolean;
};
export {};

export type Class = abstract new (...args: never[]) => unknown;

/** Vitest's matchers. Each takes its expected values as they are, or with patterns such as `expect.any(String)` in them. */
export interface Matchers<Result> {
  toBe(expected: unknown): Result;
  /** Ignores classes, and members that are undefined. */
  toEqual(expected: unknown): Result;
  toStrictEqual(expected: unknown): Result;
  /** Also ignores members that are not expected, at any depth. */
  toMatchObject(expected: object): Result;
  toBeTruthy(): Result;
  toBeFalsy(): Result;
  toBeNull(): Result;
  toBeNullable(): Result;
  toBeUndefined(): Result;
  toBeDefined(): Result;
  toBeNaN(): Result;
  toBeTypeOf(type: string): Result;
  toBeInstanceOf(expected: Class): Result;
  toBeOneOf(choices: unknown[]): Result;
  toBeGreaterThan(bound: number | bigint): Result;
  toBeGreaterThanOrEqual(bound: number | bigint): Result;
  toBeLessThan(bound: number | bigint): Result;
  toBeLessThanOrEqual(bound: number | bigint): Result;
  toBeCloseTo(expected: number, digits?: number): Result;
  toHaveLength(length: number): Result;
  toContain(item: unknown): Result;
  toContainEqual(item: unknown): Result;
  toMatch(expected: string | RegExp): Result;
  toSatisfy(test: (value: never) => unknown): Result;
  toHaveProperty(path: string | (string | number)[], value?: unknown): Result;
  /** A string is a part of the message, and an error gives the whole message. */
  toThrow(expected?: string | RegExp | Class | Error): Result;
  toThrowError(expected?: string | RegExp | Class | Error): Result;

  toHaveBeenCalled(): Result;
  toHaveBeenCalledOnce(): Result;
  toHaveBeenCalledTimes(times: number): Result;
  toHaveBeenCalledWith(...args: unknown[]): Result;
  toHaveBeenCalledExactlyOnceWith(...args: unknown[]): Result;
  toHaveBeenLastCalledWith(...args: unknown[]): Result;
  /** The first call is 1. */
  toHaveBeenNthCalledWith(nth: number, ...args: unknown[]): Result;
  toHaveBeenCalledBefore(other: (...args: never[]) => unknown): Result;
  toHaveBeenCalledAfter(other: (...args: never[]) => unknown): Result;
  toHaveReturned(): Result;
  toHaveReturnedTimes(times: number): Result;
  toHaveReturnedWith(value: unknown): Result;
  toHaveLastReturnedWith(value: unknown): Result;
  toHaveNthReturnedWith(nth: number, value: unknown): Result;
  toHaveResolved(): Result;
  toHaveResolvedTimes(times: number): Result;
  toHaveResolvedWith(value: unknown): Result;
  toHaveLastResolvedWith(value: unknown): Result;
  toHaveNthResolvedWith(nth: number, value: unknown): Result;
  toBeCalled(): Result;
  toBeCalledTimes(times: number): Result;
  toBeCalledWith(...args: unknown[]): Result;
  toReturn(): Result;
  toReturnTimes(times: number): Result;
  toReturnWith(value: unknown): Result;
}

import { clearAllMocks, fn, resetAllMocks, restoreAllMocks, spyOn } from "@vitest/spy";

export interface Mock<Args extends unknown[] = unknown[], Result = unknown> {
  (...args: Args): Result;
  mock: { calls: Args[]; lastCall?: Args; results: { type: "return" | "throw" | "incomplete"; value: unknown }[] };
  mockImplementation(implementation: (...args: Args) => Result): this;
  mockImplementationOnce(implementation: (...args: Args) => Result): this;
  mockReturnValue(value: Result): this;
  mockReturnValueOnce(value: Result): this;
  mockResolvedValue(value: Awaited<Result>): this;
  mockResolvedValueOnce(value: Awaited<Result>): this;
  mockRejectedValue(error: unknown): this;
  mockRejectedValueOnce(error: unknown): this;
  /** Forgets the calls. */
  mockClear(): this;
  /** Also goes back to the first implementation. */
  mockReset(): this;
  /** Also puts back the method that `spyOn` replaced. */
  mockRestore(): void;
}

/** A mock reaches what the test itself calls. The app's server and its pages each run in a world of their own. */
export interface Mocks {
  fn<Args extends unknown[] = unknown[], Result = unknown>(initial?: (...args: Args) => Result): Mock<Args, Result>;
  spyOn<Target extends object, Name extends keyof Target>(
    target: Target,
    method: Name,
  ): Target[Name] extends (...args: infer Args) => infer Result ? Mock<Args, Result> : never;
  clearAllMocks(): void;
  resetAllMocks(): void;
  restoreAllMocks(): void;
}

export const vi = { fn, spyOn, clearAllMocks, resetAllMocks, restoreAllMocks } as unknown as Mocks;

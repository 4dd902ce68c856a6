export interface Mock<Args extends unknown[] = unknown[], Result = unknown> {
  (...args: Args): Result;
  mock: { calls: Args[] };
  mockImplementation(implementation: (...args: Args) => Result): this;
  mockReturnValue(value: Result): this;
  mockResolvedValue(value: Awaited<Result>): this;
  mockClear(): this;
}

function fn<Args extends unknown[] = unknown[], Result = unknown>(
  initial?: (...args: Args) => Result,
): Mock<Args, Result> {
  let implementation = initial;
  const calls: Args[] = [];
  function call(...args: Args): Result {
    calls.push(args);
    return implementation?.(...args) as Result;
  }
  const mock: Mock<Args, Result> = Object.assign(call, {
    mock: { calls },
    mockImplementation(next: (...args: Args) => Result) {
      implementation = next;
      return mock;
    },
    mockReturnValue: (value: Result) => mock.mockImplementation(() => value),
    mockResolvedValue: (value: Awaited<Result>) => mock.mockImplementation(() => Promise.resolve(value) as Result),
    mockClear() {
      calls.length = 0;
      return mock;
    },
  });
  return mock;
}

export const vi = { fn };

/** What the running test must not end without. Each gives a failure by rejecting or throwing. */
export const obligations: (() => unknown)[] = [];

/** An assertion still counts when its test forgets to await it. One that the test has awaited is the test's to handle. */
export function obliged<T>(work: Promise<T>): Promise<T> {
  let handled = false;
  obligations.push(() => handled || work);
  const watched = class extends Promise<T> {
    // biome-ignore lint/suspicious/noThenProperty: It is a promise.
    override then<A, B>(...handlers: Parameters<typeof work.then<A, B>>) {
      handled = true;
      return work.then(...handlers);
    }
  };
  return new watched(() => {});
}

/** A failure that is found later takes the stack of the line that asked. */
export const withStackOf = (origin: Error, message: string): Error =>
  Object.assign(new Error(message), { stack: origin.stack });

/** `test` is another object for each test, and is set from its `beforeEach` hooks on. */
export const current: { test?: object; isCapsuleApp?: boolean } = {};

/** For what only `capsule/*` apps have, and only until their test ends. */
export function requireTest(name: string): object {
  if (!current.isCapsuleApp)
    throw new Error(`${name} is for apps whose server imports "capsule/server", and this one imports lakebed/*`);
  if (!current.test) throw new Error(`${name} lasts for one test, so call it in the test or in beforeEach`);
  return current.test;
}

const failedAssertions = new WeakSet<object>();

export function failedAssertion(origin: Error, message: string): Error {
  const error = withStackOf(origin, message);
  failedAssertions.add(error);
  return error;
}

export const isFailedAssertion = (error: unknown): boolean => failedAssertions.has(Object(error));

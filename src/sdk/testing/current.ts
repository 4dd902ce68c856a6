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

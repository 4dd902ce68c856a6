const isPlain = (value: unknown): value is object =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/**
 * The stack of the first error among logged values, or in one such as `{ error }`. The logging call's own stack
 * follows it, for an error that was made outside the app's files.
 */
export function stackAmong(values: unknown[]): string | undefined {
  const error = values
    .flatMap((value) => (isPlain(value) ? Object.values(value) : [value]))
    .find((value) => value instanceof Error);
  return error && `${error.stack}\n${new Error().stack}`;
}

/** For `JSON.stringify`, which writes an error as `{}`. */
export const errorsAsText = (_key: string, value: unknown): unknown => (value instanceof Error ? String(value) : value);

/** One of a console call's values, in a browser. */
export function loggedText(value: unknown): string {
  if (typeof value !== "object" || value instanceof Error) return String(value);
  try {
    return JSON.stringify(value, errorsAsText);
  } catch {
    return "[object]";
  }
}

import * as z from "zod";
import { describeIssue } from "./input-wording.ts";

// For every schema of the Worker and the command line, since all of them load this file.
z.config({ localeError: describeIssue });

/** Every error code of the API, with its HTTP status. */
export const ERROR_STATUS = {
  bad_request: 400,
  model_key_required: 400,
  unauthorized: 401,
  forbidden: 403,
  cross_site: 403,
  github_required: 403,
  not_found: 404,
  conflict: 409,
  push_rejected: 409,
  uncommitted_changes: 409,
  unmerged_branch: 409,
  stale: 412,
  too_large: 413,
  blocked_type: 415,
  limit_reached: 422,
  refused: 422,
  rate_limited: 429,
  internal: 500,
  github_failed: 502,
  busy: 503,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

/** A failure whose message is meant for the caller. Anything else that is thrown is a bug, and answers 500. */
export class ApiError extends Error {
  override name = "ApiError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

/** Use in place of `instanceof`: an error that crossed from a Durable Object keeps its fields but not its class. */
export function isApiError(error: unknown): error is ApiError {
  return error instanceof Error && error.name === "ApiError" && "code" in error;
}

/** Also what a stranger is told of a project that exists. */
export const noSuchProject = (): ApiError => new ApiError("not_found", "There is no such project");

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Parses outside input, or throws a `bad_request` that names each wrong field. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const causes = parsed.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message,
  );
  throw new ApiError("bad_request", causes.slice(0, 5).join("; "));
}

/** workerd keeps the cause of such a failure to its own log. On a person's computer it is most often a full disk. */
export const isPlatformFailure = (error: unknown): boolean =>
  /\binternal error; reference\b|\bSQLITE_(?:FULL|IOERR)/.test(messageOf(error));

export const PLATFORM_FAILURE =
  "The builder could not reach or save its data. Its disk may be full, and its log has the details";

export const INTERNAL_FAILURE = "Something went wrong in the builder. Its log has the details";

const isMarked = (error: unknown, mark: string) => error instanceof Error && Reflect.get(error, mark) === true;

/** Cloudflare's word that an object was lost for a moment, as when it moves. A repeat would only worsen an overload. */
export const isRetryable = (error: unknown): boolean => isMarked(error, "retryable") && !isMarked(error, "overloaded");

export const interrupted = (): ApiError =>
  new ApiError("busy", "The server was interrupted, so this may or may not have been done. Check, and try again");

/** Logs a bug, and gives what its caller is told. `scrub` removes secrets from the log. */
export function reportBug(error: unknown, scrub = (text: string) => text): ApiError {
  console.error(scrub((error instanceof Error && error.stack) || String(error)));
  if (isMarked(error, "retryable") || isMarked(error, "overloaded")) return interrupted();
  return new ApiError("internal", isPlatformFailure(error) ? PLATFORM_FAILURE : INTERNAL_FAILURE);
}

/** What a caller is told of anything that was thrown. A bug is logged first. */
export const apiErrorOf = (error: unknown, scrub?: (text: string) => string): ApiError =>
  isApiError(error) ? error : reportBug(error, scrub);

export const STORAGE_FIX =
  "Free some space on the disk that holds the data folder, and check that the builder may write there. On Cloudflare, look at the Worker's logs and the account's storage limits";

import { type ErrorCode, isApiError, reportBug } from "../protocol/errors.ts";
import { isGuestError } from "../sandbox/errors.ts";

/** A refusal, or a failure of an app's code. Anything else is a bug in the builder. */
export const isExpected = (error: unknown): error is Error => isApiError(error) || isGuestError(error);

/** The error itself, or for a bug, once it is logged, the `internal` error that callers are told. */
export const expectedOf = (error: unknown): Error => (isExpected(error) ? error : reportBug(error));

/** A failure as a frame on an app's socket tells it. */
export function frameFailure(thrown: unknown): { code: ErrorCode | "handler_failed"; error: string } {
  const error = expectedOf(thrown);
  return { code: isApiError(error) ? error.code : "handler_failed", error: error.message };
}

/** For `catch`: gives what the app is to blame for, and throws the rest again. A busy sandbox says nothing about the app. */
export function appFaultOf(error: unknown): Error {
  if (isGuestError(error) || (isApiError(error) && error.code !== "busy" && error.code !== "internal")) return error;
  throw error;
}

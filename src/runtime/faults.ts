import { type ErrorCode, isApiError, reportBug } from "../protocol/errors.ts";
import { GuestError, type GuestFault, isGuestError } from "../sandbox/errors.ts";

/** A refusal, or a failure of an app's code. Anything else is a bug in the builder. */
export const isExpected = (error: unknown): error is Error => isApiError(error) || isGuestError(error);

/** The error itself, or for a bug, once it is logged, the `internal` error that callers are told. */
export const expectedOf = (error: unknown): Error => (isExpected(error) ? error : reportBug(error));

const LIMIT_ADVICE: Partial<Record<GuestFault, string>> = {
  cpu: "This covers the whole handler, so split long work over several calls",
  timeout:
    "This covers the whole handler, with its waits for fetch and timers. Run requests together with Promise.all, or split the work over several calls",
  memory: "Hold less at once: read a page of rows at a time, and keep files in storage",
  stack: "Look for a function that calls itself without end, or use a loop",
  logs: "Log a summary after a loop, and not each round of it",
};

/** The sandbox names the limit that was passed. This adds what a handler can do about it. */
export function withLimitAdvice(error: Error): Error {
  const advice = error instanceof GuestError && LIMIT_ADVICE[error.fault];
  if (!advice) return error;
  return new GuestError(error.fault, `${error.message}. ${advice}`, { name: error.guestName, stack: error.guestStack });
}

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

/** The handler was not let run, which says nothing about its code. */
export const isBusy = (error: unknown): boolean => isApiError(error) && error.code === "busy";

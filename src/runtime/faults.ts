import { isApiError } from "../protocol/errors.ts";
import { isGuestError } from "../sandbox/errors.ts";

/** A refusal, or a failure of an app's code. Anything else is a bug in the builder. */
export const isExpected = (error: unknown): error is Error => isApiError(error) || isGuestError(error);

/** For `catch`: gives what the app is to blame for, and throws the rest again. A busy sandbox says nothing about the app. */
export function appFaultOf(error: unknown): Error {
  if (isGuestError(error) || (isApiError(error) && error.code !== "busy" && error.code !== "internal")) return error;
  throw error;
}

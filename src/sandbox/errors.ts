import { ApiError, isApiError } from "../protocol/errors.ts";

/** `threw` is the guest's own doing, and leaves it usable. Every other kind is a limit, and ends the guest. */
export type GuestFault = "threw" | "cpu" | "memory" | "stack" | "stalled" | "timeout" | "logs" | "stopped";

export class GuestError extends Error {
  override name = "GuestError";
  readonly fault: GuestFault;
  /** The name and stack that the error had in the guest. */
  readonly guestName: string;
  readonly guestStack: string;
  /** What the guest was told, if it threw after a `fetch` to a host that is not allowed. */
  blockedFetch: string | undefined;

  constructor(fault: GuestFault, message: string, { name = "Error", stack = "" } = {}) {
    super(message);
    this.fault = fault;
    this.guestName = name;
    this.guestStack = stack;
  }
}

/** One that has crossed from another object keeps its fields but not its class. */
export const isGuestError = (error: unknown): error is GuestError =>
  error instanceof Error && error.name === "GuestError";

/** Neither a refusal nor a failure of an app's code. One that has been logged is an `ApiError` with the code `internal`. */
export const isBug = (error: unknown): boolean =>
  isApiError(error) ? error.code === "internal" : !isGuestError(error);

// QuickJS gives these two facts only in the text of its errors.

export const undefinedNameIn = (error: unknown): string | undefined =>
  isGuestError(error) && error.guestName === "ReferenceError"
    ? /^'(.+)' is not defined/.exec(error.message)?.[1]
    : undefined;

export const missingExportIn = ({ message }: Error): { missing?: string; module?: string } =>
  /^Could not find export '(?<missing>.+)' in module '(?<module>.+)'$/.exec(message)?.groups ?? {};

export const outOfMemory = (stack?: string) =>
  new GuestError("memory", "The code ran out of memory: one call may use about 25 MiB", { stack });

export const sandboxBusy = () => new ApiError("busy", "The sandbox is busy with other calls. Try again in a moment");

export const tooDeep = (stack?: string) =>
  new GuestError("stack", "The code is nested or recurses too deeply (stack overflow)", { stack });

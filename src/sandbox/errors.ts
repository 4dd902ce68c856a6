/** `threw` is the guest's own doing, and leaves it usable. Every other kind is a limit, and ends the guest. */
export type GuestFault = "threw" | "cpu" | "memory" | "stack" | "stalled" | "timeout" | "logs" | "stopped";

export class GuestError extends Error {
  override name = "GuestError";
  readonly fault: GuestFault;
  /** The name and stack that the error had in the guest. */
  readonly guestName: string;
  readonly guestStack: string;

  constructor(fault: GuestFault, message: string, { name = "Error", stack = "" } = {}) {
    super(message);
    this.fault = fault;
    this.guestName = name;
    this.guestStack = stack;
  }
}

export const outOfMemory = (stack?: string) =>
  new GuestError("memory", "The code ran out of memory: one call may use about 25 MiB", { stack });

export const tooDeep = (stack?: string) =>
  new GuestError("stack", "The code is nested or recurses too deeply (stack overflow)", { stack });

import { ApiError, isApiError } from "../../protocol/errors.ts";

/** The browser cannot be had. That says nothing of the app. */
export class NoBrowser extends ApiError {
  constructor(why: string) {
    super("busy", `The real browser cannot be used. ${why}`);
  }
}

/** It was had, and then failed. */
export class BrowserLost extends ApiError {
  constructor(why: string) {
    super("busy", `The real browser failed during the check: ${why}`);
  }
}

/** The browser refused a command, most often because its page has gone. */
export class CommandFailed extends ApiError {
  constructor(why: string) {
    super("refused", `The page could not be used: ${why}`);
  }
}

/** The page hangs, has crashed or cannot be read. */
export const isPageFault = (error: unknown): error is ApiError => isApiError(error) && error.code === "refused";
